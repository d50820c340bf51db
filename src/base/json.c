#include "base/json.h"

#include "base/log.h"

#include <stdarg.h>

json_t *json_text(const char *format, ...)
{
	char raw[1024];
	char safe[2048];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(raw, sizeof raw, format, arguments);
	va_end(arguments);
	log_escape(safe, sizeof safe, raw);
	return json_string(safe);
}
