#include "base/fault.h"

#include <stdarg.h>
#include <stdio.h>

void fault_format(struct fault *why, const char *format, ...)
{
	struct fault next; /* an argument may point into `why` */
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(next.text, sizeof next.text, format, arguments);
	va_end(arguments);
	*why = next;
}

void fault_prefix(struct fault *why, const char *format, ...)
{
	struct fault context;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(context.text, sizeof context.text, format, arguments);
	va_end(arguments);
	fault_format(why, "%s: %s", context.text, why->text);
}
