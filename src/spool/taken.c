#include "spool/taken.h"

#include "base/log.h"
#include "base/text.h"

#include <inttypes.h>
#include <pthread.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>

#define INNER_FOLDER ".smsbridge"
#define ID_START "spool-"
#define NEW "new."
#define QUEUED "queued."

struct taken {
	pthread_mutex_t lock;
	struct directory *folder;
	/* By id: "file", and once it is queued "looked_at" and "finished". Oldest look first. */
	json_t *files;
	int64_t serial; /* starts each id, so that new files keep their order across a restart */
};

struct taken *taken_new(void)
{
	struct taken *taken = memory_new(1, sizeof *taken);

	pthread_mutex_init(&taken->lock, NULL);
	taken->files = json_object();
	return taken;
}

void taken_free(struct taken *taken)
{
	taken_close(taken);
	json_decref(taken->files);
	pthread_mutex_destroy(&taken->lock);
	free(taken);
}

static void set_file(struct taken *taken, const char *id, const char *file, bool queued)
{
	json_t *entry = json_pack("{so}", "file", json_string_nocheck(file));

	if (queued)
		json_object_set_new(entry, "looked_at", json_integer(clock_now()));
	json_object_del(taken->files, id);
	json_object_set_new_nocheck(taken->files, id, entry);
}

static const char *file_of(const struct taken *taken, const char *id)
{
	return json_text_at(json_object_get(taken->files, id), "file");
}

static const char *past_state(const char *file)
{
	return file + strcspn(file, ".") + 1;
}

struct listing {
	struct taken *taken;
	json_t *fresh;
};

static void note_listed(void *context, const char *file)
{
	struct listing *listing = context;
	bool queued = text_starts_with(file, QUEUED ID_START);
	struct taken_id id;

	if ((!queued && !text_starts_with(file, NEW ID_START)) ||
	    strlen(past_state(file)) <= TAKEN_ID_SIZE)
		return;
	TEXT_COPY(id.text, past_state(file));
	set_file(listing->taken, id.text, file, queued);
	if (queued)
		return;

	size_t place = json_array_size(listing->fresh);
	while (place &&
	       strcmp(json_string_value(json_array_get(listing->fresh, place - 1)), id.text) > 0)
		place--;
	json_array_insert_new(listing->fresh, place, json_string_nocheck(id.text));
}

bool taken_open(struct taken *taken, const struct directory *outgoing, json_t *fresh,
                struct fault *why)
{
	pthread_mutex_lock(&taken->lock);
	taken->folder = directory_open_inner(outgoing, INNER_FOLDER, why);
	bool opened =
		taken->folder && directory_lock(taken->folder, why) &&
		directory_list(taken->folder, note_listed, &(struct listing){ taken, fresh }, why);
	pthread_mutex_unlock(&taken->lock);
	if (!opened)
		taken_close(taken);
	return opened;
}

void taken_close(struct taken *taken)
{
	pthread_mutex_lock(&taken->lock);
	directory_close(taken->folder);
	taken->folder = NULL;
	json_object_clear(taken->files);
	pthread_mutex_unlock(&taken->lock);
}

bool taken_is_current(const struct taken *taken)
{
	return directory_is_current(taken->folder);
}

/* A writer may have come between the last look and the move. Then it gets its file back. */
static enum offer_answer move_in(struct taken *taken, const struct directory *outgoing,
                                 const char *name, const struct file_stamp *stamp, const char *file,
                                 struct fault *why)
{
	enum move_outcome moved = directory_move(outgoing, name, taken->folder, file, true, why);
	struct file_stamp now = *stamp;

	/* On a network folder, a move that was done can be answered with an error. */
	if (directory_examine(taken->folder, file, &now, &(struct fault){ "" }) == ENTRY_NONE)
		return OFFER_FAILED;
	if (moved != MOVE_DONE || file_stamp_same(stamp, &now))
		return moved == MOVE_DONE || moved == MOVE_NO_SOURCE ? OFFER_TAKEN : OFFER_FAILED;
	return directory_move(taken->folder, file, outgoing, name, false, why) == MOVE_DONE
	               ? OFFER_CHANGED
	               : OFFER_TAKEN;
}

enum offer_answer taken_add(struct taken *taken, const struct directory *outgoing, const char *name,
                            const struct file_stamp *stamp, struct taken_id *id, struct fault *why)
{
	uint64_t random = 0;

	randombytes_buf(&random, sizeof random);
	taken->serial = greatest(taken->serial + 1, clock_wall() * 1000);
	snprintf(id->text, sizeof id->text, ID_START "%014" PRIx64 "%016" PRIx64,
	         (uint64_t)taken->serial, random);

	char *file = text_format(NEW "%s.%s", id->text, name);
	enum offer_answer answer = move_in(taken, outgoing, name, stamp, file, why);
	if (answer == OFFER_TAKEN) {
		pthread_mutex_lock(&taken->lock);
		set_file(taken, id->text, file, false);
		pthread_mutex_unlock(&taken->lock);
	}
	free(file);
	return answer;
}

bool taken_sync(struct taken *taken, struct fault *why)
{
	return directory_sync(taken->folder, why);
}

size_t taken_due(struct taken *taken, msec after, struct taken_id *ids, size_t most)
{
	const char *id = NULL;
	json_t *entry = NULL;
	size_t count = 0;

	pthread_mutex_lock(&taken->lock);
	json_object_foreach (taken->files, id, entry) {
		const json_t *looked_at = json_object_get(entry, "looked_at");

		if (count == most || json_integer_value(looked_at) > clock_now() - after)
			break;
		if (looked_at)
			text_copy(ids[count++].text, TAKEN_ID_SIZE, id);
	}
	for (size_t i = 0; i < count; i++) {
		entry = json_incref(json_object_get(taken->files, ids[i].text));
		json_object_set_new(entry, "looked_at", json_integer(clock_now()));
		json_object_del(taken->files, ids[i].text);
		json_object_set_new_nocheck(taken->files, ids[i].text, entry);
	}
	pthread_mutex_unlock(&taken->lock);
	return count;
}

int taken_count_finished(struct taken *taken, const char *id)
{
	pthread_mutex_lock(&taken->lock);
	json_t *entry = json_object_get(taken->files, id);
	int count = (int)json_integer_value(json_object_get(entry, "finished")) + 1;
	json_object_set_new(entry, "finished", json_integer(count));
	pthread_mutex_unlock(&taken->lock);
	return count;
}

char *taken_name(struct taken *taken, const char *id)
{
	pthread_mutex_lock(&taken->lock);
	const char *file = file_of(taken, id);
	char *name = file ? text_new(past_state(file) + TAKEN_ID_SIZE) : NULL;
	pthread_mutex_unlock(&taken->lock);
	return name;
}

bool taken_read(struct taken *taken, const char *id, struct buffer *content, struct fault *why)
{
	struct file_stamp stamp;

	content->ceiling = TAKEN_LARGEST_FILE + 1;
	pthread_mutex_lock(&taken->lock);
	const char *file = file_of(taken, id);
	bool read = file ? directory_read(taken->folder, file, content, why)
	                 : fault_set(why, "the file of %s is gone", id);
	if (file && !read &&
	    directory_examine(taken->folder, file, &stamp, &(struct fault){ "" }) == ENTRY_NONE) {
		log_warning("%s", why->text);
		json_object_del(taken->files, id);
	}
	pthread_mutex_unlock(&taken->lock);
	return read;
}

bool taken_is_private(struct taken *taken, const char *id)
{
	struct file_stamp stamp = { .is_private = true };

	pthread_mutex_lock(&taken->lock);
	if (file_of(taken, id))
		directory_examine(taken->folder, file_of(taken, id), &stamp, &(struct fault){ "" });
	pthread_mutex_unlock(&taken->lock);
	return stamp.is_private;
}

/* Its name only keeps a restart from queueing it again after its row was deleted. */
void taken_mark_queued(struct taken *taken, const char *id)
{
	struct fault why;

	pthread_mutex_lock(&taken->lock);
	if (file_of(taken, id)) {
		char *file = text_new(file_of(taken, id));
		char *queued = text_format(QUEUED "%s", past_state(file));
		bool moved = directory_move(taken->folder, file, taken->folder, queued, true,
		                            &why) != MOVE_FAILED;

		if (!moved)
			log_warning("%s", why.text);
		set_file(taken, id, moved ? queued : file, true);
		free(queued);
		free(file);
	}
	pthread_mutex_unlock(&taken->lock);
}

bool taken_delete(struct taken *taken, const char *id, struct fault *why)
{
	pthread_mutex_lock(&taken->lock);
	const char *file = file_of(taken, id);
	bool deleted = !file || directory_delete(taken->folder, file, why);
	if (deleted)
		json_object_del(taken->files, id);
	pthread_mutex_unlock(&taken->lock);
	return deleted;
}
