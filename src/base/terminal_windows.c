#include "base/terminal.h"

#include "base/system_windows.h"

#include <io.h>

/* Not isatty, which takes NUL for a terminal. */
bool is_terminal(FILE *stream)
{
	DWORD mode = 0;

	return GetConsoleMode((HANDLE)_get_osfhandle(_fileno(stream)), &mode);
}

void terminal_echo(bool shown)
{
	HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
	DWORD mode = 0;

	if (GetConsoleMode(input, &mode))
		SetConsoleMode(input,
		               shown ? mode | ENABLE_ECHO_INPUT : mode & ~(DWORD)ENABLE_ECHO_INPUT);
}
