#include "db/remote.h"

#include "base/text.h"
#include "base/thread.h"

#include <ctype.h>
#include <string.h>

enum {
	SITE_TEXTS = 4
};

struct opening {
	db_open_fn *open;
	void (*close)(void *connection);
	struct db_site site;
	char **texts; /* what `site` points to */
	size_t text_count;
	struct deadline by;

	pthread_mutex_t mutex;
	pthread_cond_t changed;
	bool finished;
	bool abandoned; /* the thread frees all this */
	enum db_status status;
	void *connection;
	struct fault why;
};

static const char *keep_text(struct opening *opening, const char *text)
{
	char *copy = text ? text_new(text) : NULL;

	opening->texts[opening->text_count++] = copy;
	return copy;
}

static void keep_site(struct opening *opening, const struct db_site *site)
{
	size_t option_texts = 0;

	while (site->options && site->options[option_texts])
		option_texts++;
	opening->texts = memory_new(SITE_TEXTS + option_texts + 1, sizeof *opening->texts);
	opening->site = *site;
	opening->site.host = keep_text(opening, site->host);
	opening->site.user = keep_text(opening, site->user);
	opening->site.password = keep_text(opening, site->password);
	opening->site.database = keep_text(opening, site->database);
	opening->site.options = (const char *const *)opening->texts + SITE_TEXTS;
	for (size_t i = 0; i < option_texts; i++)
		keep_text(opening, site->options[i]);
}

static void opening_free(struct opening *opening)
{
	for (size_t i = 0; i < opening->text_count; i++)
		free(opening->texts[i]);
	free(opening->texts);
	pthread_cond_destroy(&opening->changed);
	pthread_mutex_destroy(&opening->mutex);
	free(opening);
}

static void *run_opening(void *argument)
{
	struct opening *opening = argument;

	opening->status =
		opening->open(&opening->site, opening->by, &opening->connection, &opening->why);
	pthread_mutex_lock(&opening->mutex);
	bool abandoned = opening->abandoned;

	opening->finished = true;
	pthread_cond_signal(&opening->changed);
	pthread_mutex_unlock(&opening->mutex);
	if (!abandoned)
		return NULL;
	if (opening->status == DB_OK)
		opening->close(opening->connection);
	opening_free(opening);
	return NULL;
}

static bool await_or_abandon(struct opening *opening)
{
	pthread_mutex_lock(&opening->mutex);
	while (!opening->finished &&
	       condition_wait(&opening->changed, &opening->mutex, opening->by))
		continue;
	bool finished = opening->finished;

	opening->abandoned = !finished;
	pthread_mutex_unlock(&opening->mutex);
	return finished;
}

enum db_status remote_open(db_open_fn *open, void (*close)(void *connection),
                           const struct db_site *site, struct deadline by, void **connection,
                           struct fault *why)
{
	struct opening *opening = memory_new(1, sizeof *opening);

	*opening = (struct opening){ .open = open, .close = close, .by = by };
	keep_site(opening, site);
	pthread_mutex_init(&opening->mutex, NULL);
	condition_init(&opening->changed);
	pthread_t thread = thread_start("db connect", run_opening, opening);

	if (!await_or_abandon(opening)) {
		pthread_detach(thread);
		return remote_timed_out(why);
	}
	pthread_join(thread, NULL);
	enum db_status status = opening->status;

	if (status == DB_OK)
		*connection = opening->connection;
	else
		*why = opening->why;
	opening_free(opening);
	return status;
}

bool remote_is_among(const char *word, const char *list)
{
	while (*list) {
		size_t length = strcspn(list, ",");

		if (length == strlen(word) && strncmp(list, word, length) == 0)
			return true;
		list += length + strspn(list + length, ", ");
	}
	return false;
}

bool remote_check_choice(const struct db_site *site, const char *name, const char *choices,
                         struct fault *why)
{
	const char *value = db_site_option(site, name);

	return !value || remote_is_among(value, choices) ||
	       fault_set(why, "the option %s takes one of: %s", name, choices);
}

struct server_limits remote_limits(msec timeout)
{
	/* To the servers 0 means no limit, and they count milliseconds in 32 bits. */
	msec within = least(greatest(timeout, 10), 20 * DAY);

	return (struct server_limits){ .lock = within * 7 / 10,
		                       .statement = within * 8 / 10,
		                       .silence = greatest(within, SECOND) };
}

bool remote_limits_suit(msec timeout, struct deadline by)
{
	return llabs(deadline_left(by) - timeout) <= timeout / 10;
}

unsigned remote_seconds(msec duration)
{
	return (unsigned)greatest((least(duration, 20 * DAY) + SECOND - 1) / SECOND, 1);
}

enum db_status remote_timed_out(struct fault *why)
{
	return remote_lost("the server did not answer in time", why);
}

enum db_status remote_lost(const char *message, struct fault *why)
{
	remote_tell(message, why);
	return DB_LOST;
}

void remote_tell(const char *message, struct fault *why)
{
	size_t length = 0;

	TEXT_COPY(why->text, message);
	for (const char *from = why->text; *from; from++) {
		if (!isspace((unsigned char)*from))
			why->text[length++] = *from;
		else if (from[1] && !isspace((unsigned char)from[1]))
			why->text[length++] = ' ';
	}
	why->text[length] = '\0';
}

void remote_withhold(const char *sqlstate, struct fault *why)
{
	static const struct {
		const char *start;
		const char *words;
	} kinds[] = {
		{ "22001", "a text is too long for its column" },
		{ "22003", "a number is out of its column's range" },
		{ "22007", "a value does not suit its column's type or character set" },
		{ "22008", "a time is out of range" },
		{ "22021", "a text is not valid in the database's encoding" },
		{ "22P05", "a text has a character that the database's encoding lacks" },
		{ "22", "a value does not suit its column" },
		{ "23", "a row breaks a unique key or another constraint" },
		{ "45", "a trigger refused the statement" },
		{ "P0", "a trigger refused the statement" },
		{ "", "the server refused the statement" },
	};
	size_t kind = 0;

	while (!text_starts_with(sqlstate, kinds[kind].start))
		kind++;
	fault_format(why, "%s (SQLSTATE %s)", kinds[kind].words, sqlstate);
}
