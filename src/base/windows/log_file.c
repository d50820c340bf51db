#include "base/log_file.h"

#include "base/text.h"
#include "base/windows/system.h"

#include <pthread.h>
#include <string.h>

struct log_file {
	pthread_mutex_t lock;
	char *path;
	HANDLE file;
	int64_t most_bytes;
	msec rotate_from;
};

static bool open_current(struct log_file *log, struct fault *why)
{
	log->file = (HANDLE)windows_open(log->path, FILE_APPEND_DATA | FILE_READ_ATTRIBUTES, NULL,
	                                 OPEN_ALWAYS);
	return log->file != INVALID_HANDLE_VALUE || windows_failed(why, "open", log->path);
}

struct log_file *log_file_open(const char *path, size_t most_bytes, struct fault *why)
{
	struct log_file *log = memory_new(1, sizeof *log);

	pthread_mutex_init(&log->lock, NULL);
	log->path = text_new(path);
	log->most_bytes = (int64_t)most_bytes;
	if (open_current(log, why))
		return log;
	log_file_close(log);
	return NULL;
}

void log_file_close(struct log_file *log)
{
	if (log->file != INVALID_HANDLE_VALUE)
		CloseHandle(log->file);
	pthread_mutex_destroy(&log->lock);
	free(log->path);
	free(log);
}

static wchar_t *name_at(const struct log_file *log, int age)
{
	char *name = age ? text_format("%s.%d", log->path, age) : text_new(log->path);
	wchar_t *wide = wide_path(name);

	free(name);
	return wide;
}

/* Not file_rename, which would make every thread that logs wait for a viewer to close the file. */
static bool move(const struct log_file *log, int from_age, int to_age)
{
	wchar_t *from = name_at(log, from_age);
	wchar_t *to = name_at(log, to_age);
	bool moved = MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING);

	free(from);
	free(to);
	return moved;
}

/* The current file goes first, to a spare name, so that no old one is dropped if it cannot move. */
static void rotate(struct log_file *log)
{
	CloseHandle(log->file);
	log->file = INVALID_HANDLE_VALUE;
	if (!move(log, 0, LOG_FILES)) {
		log->rotate_from = clock_now() + MINUTE;
		return;
	}
	for (int age = LOG_FILES - 1; age > 1; age--)
		move(log, age - 1, age);
	move(log, LOG_FILES, 1);
}

void log_file_add(struct log_file *log, const char *line)
{
	char *whole = text_format("%s\r\n", line);
	DWORD length = (DWORD)strlen(whole);
	LARGE_INTEGER size;
	struct fault why;

	pthread_mutex_lock(&log->lock);
	if (log->file != INVALID_HANDLE_VALUE && GetFileSizeEx(log->file, &size) &&
	    size.QuadPart + length > log->most_bytes && clock_now() >= log->rotate_from)
		rotate(log);
	if (log->file != INVALID_HANDLE_VALUE || open_current(log, &why))
		WriteFile(log->file, whole, length, &length, NULL);
	pthread_mutex_unlock(&log->lock);
	free(whole);
}
