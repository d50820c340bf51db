#include "base/log.h"

#include "base/log_history.h"
#include "base/phrases.h"
#include "base/stamp.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unictype.h>
#include <unistr.h>

static _Atomic enum log_level threshold = LOG_INFO;
static log_sink *sink;

void log_divert(log_sink *to)
{
	sink = to;
}

bool log_is_diverted(void)
{
	return sink != NULL;
}

const char *log_level_name(enum log_level level)
{
	static const char *const names[] = { "error", "warning", "info", "debug" };

	return names[level];
}

void log_set_level(enum log_level level)
{
	threshold = level;
}

bool log_wants(enum log_level level)
{
	return level <= threshold;
}

void log_escape(char *to, size_t size, const char *text)
{
	enum {
		LONGEST_STEP = sizeof "\\xFF"
	};
	size_t left = strlen(text);
	size_t used = 0;

	while (left && used + LONGEST_STEP <= size) {
		ucs4_t character = 0;
		int length = u8_mbtoucr(&character, (const uint8_t *)text, left);

		if (length > 0 && uc_is_print(character)) {
			memcpy(to + used, text, (size_t)length);
			used += (size_t)length;
		} else {
			used += (size_t)snprintf(to + used, LONGEST_STEP, "\\x%02X",
			                         (uint8_t)*text);
			length = 1;
		}
		text += length;
		left -= (size_t)length;
	}
	to[used] = '\0';
}

void log_write(enum log_level level, const char *format, ...)
{
	char raw[1024];
	char safe[2048];
	char line[sizeof(struct stamp) + sizeof safe + 16];
	va_list arguments;

	if (!log_wants(level))
		return;
	va_start(arguments, format);
	vsnprintf(raw, sizeof raw, format, arguments);
	va_end(arguments);
	log_escape(safe, sizeof safe, raw);

	msec now = clock_wall();
	phrase_note(format);
	log_history_add(now, level, safe);
	snprintf(line, sizeof line, "%s %s: %s", stamp_format(now).text, log_level_name(level),
	         safe);
	if (sink)
		sink(level, line);
	else
		fprintf(stderr, "%s\n", line);
}
