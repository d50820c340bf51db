#include "cli/command.h"
#include "config/print.h"

#include <stdio.h>

static enum exit_status show_config(const struct invocation *call)
{
	struct buffer text = { 0 };

	if (option_given(call, "reference")) {
		config_print_reference(&text);
	} else {
		struct config *config = command_config(call);

		if (!config)
			return EXIT_FAILED;
		config_print(config, &text);
		config_release(config);
	}
	fputs(buffer_text(&text), stdout);
	buffer_free(&text);
	return EXIT_DONE;
}

static const struct command_option options[] = {
	{ "reference", NULL, "describe every setting instead, in Markdown" },
	{ 0 },
};

const struct command config_command = {
	.name = "config",
	.summary = "Print the configuration as it is understood, with secrets masked",
	.options = options,
	.run = show_config,
};
