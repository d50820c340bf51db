/* What a command says: a line at a time, with control characters escaped. */
#include "base/log.h"
#include "cli/command.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
	LINE_SIZE = 4096
};

PRINTF_LIKE(3, 0)
static void write_line(FILE *stream, const char *lead, const char *format, va_list arguments)
{
	char raw[LINE_SIZE];
	char safe[LINE_SIZE];

	vsnprintf(raw, sizeof raw, format, arguments);
	if (log_is_diverted()) {
		log_write(stream == stderr ? LOG_ERROR : LOG_INFO, "%s", raw);
		return;
	}
	log_escape(safe, sizeof safe, raw);
	fprintf(stream, "%s%s\n", lead, safe);
	fflush(stream);
}

void command_say(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	write_line(stdout, "", format, arguments);
	va_end(arguments);
}

void command_say_lines(const char *lead, const char *lines)
{
	while (*lines) {
		size_t length = strcspn(lines, "\r\n");

		command_say("%s%.*s", lead, (int)length, lines);
		lines += length;
		lines += *lines == '\r';
		lines += *lines == '\n';
	}
}

void command_note(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	write_line(stderr, "smsbridge: note: ", format, arguments);
	va_end(arguments);
}

enum exit_status command_fail(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	write_line(stderr, "smsbridge: ", format, arguments);
	va_end(arguments);
	return EXIT_FAILED;
}

enum exit_status command_misused(const struct invocation *call, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	write_line(stderr, "smsbridge: ", format, arguments);
	va_end(arguments);
	fprintf(stderr, "Try 'smsbridge %s --help'.\n", call->command->name);
	return EXIT_USAGE;
}
