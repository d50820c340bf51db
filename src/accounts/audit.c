#include "accounts/audit.h"

#include "base/file.h"
#include "base/json.h"
#include "base/log.h"
#include "base/net.h"
#include "base/path.h"
#include "base/stamp.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define CURRENT "audit.log"
#define OLDER "audit.log.1"

enum {
	FULL_SIZE = 8 << 20,
	MOST_RECALLED = 1000
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool append(const char *path, const char *old_path, const char *line)
{
	struct fault why;

	/* file_stream would create it open to other users. */
	if (!file_exists(path))
		io_close(file_open(path, &why));
	FILE *file = file_stream(path, "ab");

	if (!file)
		return false;

	bool written = fprintf(file, "%s %s\n", stamp_format(clock_wall()).text, line) > 0;
	bool full = ftell(file) > FULL_SIZE;
	return fclose(file) == 0 && written && (!full || file_rename(path, old_path, &why));
}

void audit(const char *state_dir, const char *format, ...)
{
	char *path = path_from(state_dir, CURRENT);
	char *old_path = path_from(state_dir, OLDER);
	char raw[512];
	char line[2048];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(raw, sizeof raw, format, arguments);
	va_end(arguments);
	log_escape(line, sizeof line, raw);
	log_info("audit: %s", line);

	pthread_mutex_lock(&lock);
	if (!append(path, old_path, line))
		log_error("cannot write to %s: %s", path, line);
	pthread_mutex_unlock(&lock);
	free(old_path);
	free(path);
}

/* Goes from the last line backwards, and cuts `text` up. */
static void add_earlier(json_t *lines, struct buffer *text, const char *wanted)
{
	for (size_t end = text->length; end && json_array_size(lines) < MOST_RECALLED;) {
		size_t start = end;

		while (start && text->bytes[start - 1] != '\n')
			start--;
		text->bytes[end] = '\0';

		const char *line = text->bytes + start;
		const char *gap = strchr(line, ' ');
		if (gap && strstr(line, wanted))
			json_array_insert_new(
				lines, 0,
				json_pack("{so so}", "at", json_content(line, (size_t)(gap - line)),
			                  "text", json_content(gap + 1, strlen(gap + 1))));
		end = start ? start - 1 : 0;
	}
}

static bool recall_from(const char *state_dir, const char *name, const char *wanted, json_t *lines,
                        struct fault *why)
{
	char *path = path_from(state_dir, name);
	struct buffer text = { 0 };

	pthread_mutex_lock(&lock); /* Windows cannot rename a file that is being read */
	bool read = json_array_size(lines) >= MOST_RECALLED || path_is_absent(path) ||
	            file_read(path, &text, why);
	pthread_mutex_unlock(&lock);
	add_earlier(lines, &text, wanted);
	buffer_free(&text);
	free(path);
	return read;
}

json_t *audit_recall(const char *state_dir, const char *wanted, struct fault *why)
{
	json_t *lines = json_array();

	if (recall_from(state_dir, CURRENT, wanted, lines, why) &&
	    recall_from(state_dir, OLDER, wanted, lines, why))
		return lines;
	json_decref(lines);
	return NULL;
}
