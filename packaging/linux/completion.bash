# Completion for smsbridge. Commands and options are read from its own help.
# shellcheck shell=bash

_smsbridge() {
	local word=${COMP_WORDS[COMP_CWORD]} choices=
	if [[ $COMP_CWORD == 1 ]]; then
		choices="--help --version $("$1" --help | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p')"
	elif [[ $word == -* ]]; then
		choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(--[a-z-]*\).*/\1/p')
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _smsbridge smsbridge
