/*
 * A file that was moved in is whole. One that was written in place may be closed and added to
 * again, as a shell script does, so it must also stay unchanged for settle_time, unless something
 * shows that no more is coming. Where neither an event nor the system says that its writer has
 * closed it, it must stay unchanged for longer.
 */
#include "spool/arrivals.h"

#include "base/text.h"

#include <string.h>

static const msec BLIND_SETTLE_TIME = 5 * SECOND;
static const msec LOOK_AGAIN = SECOND;
/* After this a file without text is a bad one, and one that is still open or locked is a problem.
 */
static const msec PATIENCE = MINUTE;

enum {
	LONGEST_HEADERS = 4096
};

struct arrival {
	char *name;
	enum file_change last_change;
	msec changed_at;
	msec look_at;
	bool has_stamp;
	struct file_stamp stamp;
	char *obstacle; /* NULL unless it is stuck */
};

struct arrivals {
	struct directory *outgoing;
	const struct spool_config *spool;
	const struct spool_format *format;
	struct arrival *files;
	size_t count;
	size_t capacity;
	json_t *places; /* in `files`, by name */
	msec look_at;   /* the soonest of the files' */
};

struct arrivals *arrivals_new(struct directory *outgoing, const struct spool_config *spool)
{
	struct arrivals arrivals = { outgoing, spool, spool_format_of(spool),
		                     .places = json_object(), .look_at = NEVER };

	return memory_copy(&arrivals, sizeof arrivals);
}

void arrivals_free(struct arrivals *arrivals)
{
	if (!arrivals)
		return;
	for (size_t i = 0; i < arrivals->count; i++) {
		free(arrivals->files[i].name);
		free(arrivals->files[i].obstacle);
	}
	json_decref(arrivals->places);
	free(arrivals->files);
	free(arrivals);
}

static struct arrival *find(const struct arrivals *arrivals, const char *name)
{
	const json_t *place = json_object_get(arrivals->places, name);

	return place ? &arrivals->files[json_integer_value(place)] : NULL;
}

static void forget(struct arrivals *arrivals, size_t place)
{
	struct arrival *file = &arrivals->files[place];

	json_object_del(arrivals->places, file->name);
	free(file->name);
	free(file->obstacle);
	if (place == --arrivals->count)
		return;
	*file = arrivals->files[arrivals->count];
	json_integer_set(json_object_get(arrivals->places, file->name), (json_int_t)place);
}

static void note_change(struct arrivals *arrivals, const char *name, enum file_change change)
{
	struct arrival *file = find(arrivals, name);

	if (!file) {
		arrivals->files = memory_grow(arrivals->files, arrivals->count, &arrivals->capacity,
		                              sizeof *file);
		json_object_set_new_nocheck(arrivals->places, name,
		                            json_integer((json_int_t)arrivals->count));
		file = &arrivals->files[arrivals->count++];
		*file = (struct arrival){ .name = text_new(name) };
	}
	file->last_change = change;
	file->has_stamp = false;
	file->changed_at = clock_now();
	file->look_at = arrivals->look_at = 0;
}

static void note_listed(void *context, const char *name)
{
	struct arrivals *arrivals = context;

	if (arrivals->format->is_message(name) && !find(arrivals, name))
		note_change(arrivals, name, CHANGE_APPEARED);
}

bool arrivals_scan(struct arrivals *arrivals, struct fault *why)
{
	return directory_list(arrivals->outgoing, note_listed, arrivals, why);
}

static void note_removal(struct arrivals *arrivals, const char *name)
{
	const char *lock_ending = arrivals->format->lock_ending;
	const char *ending = strrchr(name, '.');
	struct arrival *file = find(arrivals, name);

	if (file) {
		forget(arrivals, (size_t)(file - arrivals->files));
	} else if (lock_ending && text_equal(ending, lock_ending)) {
		char *locked = memory_copy(name, (size_t)(ending - name));

		file = find(arrivals, locked);
		if (file)
			file->look_at = arrivals->look_at = 0;
		/* Its writer says that it is whole. */
		if (file && file->last_change == CHANGE_CLOSED)
			file->last_change = CHANGE_MOVED_IN;
		free(locked);
	}
}

static void listen_to_change(void *context, enum file_change change, const char *name)
{
	struct arrivals *arrivals = context;

	if (change == CHANGE_MISSED)
		for (size_t i = 0; i < arrivals->count; i++)
			note_change(arrivals, arrivals->files[i].name, CHANGE_APPEARED);
	else if (change == CHANGE_REMOVED)
		note_removal(arrivals, name);
	else if (arrivals->format->is_message(name))
		note_change(arrivals, name, change);
}

void arrivals_wait(struct arrivals *arrivals, bool wants_files, struct waker *waker,
                   struct deadline until)
{
	if (wants_files)
		until.at = least(until.at, arrivals->look_at);
	directory_wait(arrivals->outgoing, waker, until, listen_to_change, arrivals);
}

static bool has_lock_file(const struct arrivals *arrivals, const char *name)
{
	struct file_stamp stamp;
	struct fault ignored;

	if (!arrivals->format->lock_ending)
		return false;

	char *lock = text_format("%s%s", name, arrivals->format->lock_ending);
	bool exists = directory_examine(arrivals->outgoing, lock, &stamp, &ignored) != ENTRY_NONE;
	free(lock);
	return exists;
}

/* False, like the functions that call it. After `patience`, `why` is a problem. */
static bool put_off(struct arrival *file, msec patience, const struct fault *why)
{
	file->look_at = clock_now() + LOOK_AGAIN;
	if (why && clock_now() - file->changed_at >= patience)
		file->obstacle = text_new(why->text);
	return false;
}

static bool has_rested(struct arrival *file, msec duration)
{
	file->look_at = file->changed_at + duration;
	return clock_now() >= file->look_at;
}

static bool writer_has_finished(const struct arrivals *arrivals, struct arrival *file)
{
	struct fault why;
	enum file_use use = directory_probe(arrivals->outgoing, file->name, &why);

	if (use == FILE_UNREADABLE)
		return put_off(file, LOOK_AGAIN, &why);
	if (use == FILE_HAS_WRITER ||
	    (use == FILE_USE_UNKNOWN && file->last_change == CHANGE_WRITTEN)) {
		fault_format(&why, "a program still has %s open", file->name);
		return put_off(file, PATIENCE, &why);
	}
	return use == FILE_HAS_NO_WRITER || file->last_change != CHANGE_APPEARED ||
	       has_rested(file, BLIND_SETTLE_TIME);
}

/* Files that were found waiting all settle, and so keep their order. */
static bool must_settle(const struct arrivals *arrivals, const struct arrival *file)
{
	const struct spool_format *format = arrivals->format;

	if (file->last_change != CHANGE_CLOSED)
		return file->last_change != CHANGE_MOVED_IN;
	return !file->stamp.is_copy &&
	       !(format->is_written_once && format->is_written_once(file->name));
}

/* A script may write the headers, and then take its time over the text. */
static bool lacks_text(const struct arrivals *arrivals, const struct arrival *file)
{
	struct buffer content = { .ceiling = LONGEST_HEADERS };
	bool lacks =
		!file->stamp.size ||
		(file->last_change != CHANGE_MOVED_IN && arrivals->format->lacks_text &&
	         directory_read(arrivals->outgoing, file->name, &content, &(struct fault){ "" }) &&
	         arrivals->format->lacks_text(&content));

	buffer_free(&content);
	return lacks;
}

static bool is_whole(const struct arrivals *arrivals, struct arrival *file,
                     const struct file_stamp *stamp)
{
	struct fault why;

	if (file->has_stamp && !file_stamp_same(&file->stamp, stamp)) {
		file->changed_at = clock_now();
		if (file->last_change != CHANGE_WRITTEN)
			file->last_change = CHANGE_APPEARED;
	}
	/* Nobody has watched it so far. */
	if (!file->has_stamp && file->last_change == CHANGE_APPEARED)
		file->changed_at = clock_now();
	file->stamp = *stamp;
	file->has_stamp = true;
	if (must_settle(arrivals, file) && !has_rested(file, arrivals->spool->settle_time))
		return false;
	if (clock_now() - file->changed_at < PATIENCE && lacks_text(arrivals, file))
		return put_off(file, 0, NULL);
	if (has_lock_file(arrivals, file->name)) {
		fault_format(&why, "%s has a lock file", file->name);
		return put_off(file, PATIENCE, &why);
	}
	return writer_has_finished(arrivals, file);
}

/* Gives a file that is gone the change CHANGE_REMOVED. */
static bool look_at(const struct arrivals *arrivals, struct arrival *file)
{
	struct file_stamp stamp;
	struct fault why;
	enum entry_kind kind = directory_examine(arrivals->outgoing, file->name, &stamp, &why);

	free(file->obstacle);
	file->obstacle = NULL;
	if (kind == ENTRY_UNUSABLE)
		return put_off(file, LOOK_AGAIN, &why);
	if (kind == ENTRY_FILE)
		return is_whole(arrivals, file, &stamp);
	file->last_change = CHANGE_REMOVED;
	return false;
}

static int by_name(const void *a, const void *b)
{
	return strcmp((*(struct arrival *const *)a)->name, (*(struct arrival *const *)b)->name);
}

static int by_age(const void *a, const void *b)
{
	int64_t first = (*(struct arrival *const *)a)->stamp.modified;
	int64_t second = (*(struct arrival *const *)b)->stamp.modified;

	return first == second ? by_name(a, b) : first < second ? -1 : 1;
}

static bool offer(struct arrival *file, file_taker *take, void *context)
{
	struct fault why;
	enum offer_answer answer = take(context, file->name, &file->stamp, &why);

	if (answer == OFFER_TAKEN) {
		file->last_change = CHANGE_REMOVED;
	} else if (answer == OFFER_CHANGED) {
		file->last_change = CHANGE_APPEARED;
		file->has_stamp = false;
	} else if (answer == OFFER_FAILED) {
		put_off(file, 0, &why);
	}
	return answer != OFFER_NO_ROOM;
}

void arrivals_offer(struct arrivals *arrivals, file_taker *take, void *context)
{
	msec now = clock_now();

	if (now < arrivals->look_at)
		return;

	struct arrival **whole = memory_new(arrivals->count, sizeof(struct arrival *));
	size_t count = 0;

	for (size_t i = 0; i < arrivals->count; i++)
		if (arrivals->files[i].look_at <= now && look_at(arrivals, &arrivals->files[i]))
			whole[count++] = &arrivals->files[i];
	qsort((void *)whole, count, sizeof(struct arrival *),
	      arrivals->format->sends_by_name ? by_name : by_age);
	for (size_t i = 0; i < count && offer(whole[i], take, context);)
		i++;
	free((void *)whole);

	arrivals->look_at = NEVER;
	for (size_t i = arrivals->count; i--;)
		if (arrivals->files[i].last_change == CHANGE_REMOVED)
			forget(arrivals, i);
		else
			arrivals->look_at = least(arrivals->look_at, arrivals->files[i].look_at);
}

int64_t arrivals_stuck(const struct arrivals *arrivals, struct fault *why)
{
	int64_t count = 0;

	for (size_t i = 0; i < arrivals->count; i++)
		if (arrivals->files[i].obstacle && !count++)
			fault_format(why, "%s", arrivals->files[i].obstacle);
	return count;
}
