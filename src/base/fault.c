#include "base/fault.h"

#include "base/phrases.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

void fault_format(struct fault *why, const char *format, ...)
{
	/* An argument may point into `why`. The spare byte shows whether a character is cut. */
	char next[sizeof why->text + 1];
	va_list arguments;

	phrase_note(format);
	va_start(arguments, format);
	vsnprintf(next, sizeof next, format, arguments);
	va_end(arguments);
	TEXT_COPY(why->text, next);
}

void fault_prefix(struct fault *why, const char *format, ...)
{
	char context[sizeof why->text + 1];
	va_list arguments;

	phrase_note(format);
	va_start(arguments, format);
	vsnprintf(context, sizeof context, format, arguments);
	va_end(arguments);
	fault_format(why, "%s: %s", context, why->text);
}
