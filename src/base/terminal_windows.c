#include "base/terminal.h"

#include "base/system_windows.h"

#include <io.h>

/* Not isatty, which takes NUL for a terminal. */
bool is_terminal(FILE *stream)
{
	DWORD mode = 0;

	return GetConsoleMode((HANDLE)_get_osfhandle(_fileno(stream)), &mode);
}
