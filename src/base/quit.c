#include "base/quit.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

void quit(int status)
{
	fflush(NULL);
#ifdef __SANITIZE_ADDRESS__
	__lsan_do_leak_check(); /* it is an exit handler too */
#endif
	_Exit(status);
}
