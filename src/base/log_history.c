#include "base/log_history.h"

#include "base/text.h"

#include <pthread.h>

enum {
	LINES_KEPT = 500
};

struct ring {
	size_t count;
	struct log_line lines[LINES_KEPT];
	size_t numbers[LINES_KEPT]; /* each line's place among those of both rings */
};

/* Two rings, so that a campaign's lines do not push the warnings out. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ring troubles;
static struct ring others;

void log_history_add(msec at, enum log_level level, const char *text)
{
	if (level == LOG_DEBUG)
		return;

	struct ring *ring = level == LOG_INFO ? &others : &troubles;
	char *copy = text_new(text);

	pthread_mutex_lock(&lock);
	size_t place = ring->count++ % LINES_KEPT;
	char *oldest = ring->lines[place].text;
	ring->lines[place] = (struct log_line){ at, level, copy };
	ring->numbers[place] = troubles.count + others.count;
	pthread_mutex_unlock(&lock);
	free(oldest);
}

static size_t oldest_of(const struct ring *ring)
{
	return ring->count > LINES_KEPT ? ring->count - LINES_KEPT : 0;
}

static size_t number_at(const struct ring *ring, size_t index)
{
	return index < ring->count ? ring->numbers[index % LINES_KEPT] : SIZE_MAX;
}

void log_history_recall(void (*on_line)(void *context, const struct log_line *line), void *context)
{
	struct log_line *lines = memory_new((size_t)2 * LINES_KEPT, sizeof *lines);
	size_t count = 0;

	pthread_mutex_lock(&lock);
	for (size_t trouble = oldest_of(&troubles), other = oldest_of(&others);
	     trouble < troubles.count || other < others.count; count++) {
		lines[count] = number_at(&troubles, trouble) < number_at(&others, other)
		                       ? troubles.lines[trouble++ % LINES_KEPT]
		                       : others.lines[other++ % LINES_KEPT];
		lines[count].text = text_new(lines[count].text);
	}
	pthread_mutex_unlock(&lock);
	for (size_t i = 0; i < count; i++) {
		on_line(context, &lines[i]);
		free(lines[i].text);
	}
	free(lines);
}

size_t log_history_troubles(void)
{
	pthread_mutex_lock(&lock);
	size_t count = troubles.count;
	pthread_mutex_unlock(&lock);
	return count;
}
