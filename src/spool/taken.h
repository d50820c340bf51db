/*
 * The files that have left an outgoing folder and have no outcome yet. They are in a folder inside
 * it, as "new.ID.NAME" until their row is known to exist, and then as "queued.ID.NAME". The ID is
 * unique, and is the row's client_ref: so a file can be queued again and again, and has one row.
 */
#pragma once

#include "base/json.h"
#include "spool/arrivals.h"

enum {
	TAKEN_ID_SIZE = 37, /* "spool-" and 30 hex digits */
	TAKEN_LONGEST_NAME = 200,
	TAKEN_LARGEST_FILE = 1 << 20
};

struct taken_id {
	char text[TAKEN_ID_SIZE];
};

/* Any thread may call. */
struct taken;

struct taken *taken_new(void);
void taken_free(struct taken *taken);

/*
 * Locks the inner folder and reads it. Adds the ids of the new files to the array `fresh`. Until
 * then, and after taken_close, there are no files.
 */
MUST_USE bool taken_open(struct taken *taken, const struct directory *outgoing, json_t *fresh,
                         struct fault *why);
void taken_close(struct taken *taken);

/* These four are for the thread that opens and closes. */

/* False once the inner folder was removed or replaced. */
bool taken_is_current(const struct taken *taken);
enum offer_answer taken_add(struct taken *taken, const struct directory *outgoing, const char *name,
                            const struct file_stamp *stamp, struct taken_id *id, struct fault *why);
/* Call before queueing, or a power cut could put a file back whose row exists. */
MUST_USE bool taken_sync(struct taken *taken, struct fault *why);
/* Gives queued files that are due for a look at their rows, and makes them due again `after`. */
size_t taken_due(struct taken *taken, msec after, struct taken_id *ids, size_t most);

/* Counts a look that found the row finished, and returns how many have. */
int taken_count_finished(struct taken *taken, const char *id);
/* Its name in the outgoing folder; NULL if there is no such file. Release with free(). */
char *taken_name(struct taken *taken, const char *id);
/* Forgets a file that somebody has removed. */
MUST_USE bool taken_read(struct taken *taken, const char *id, struct buffer *content,
                         struct fault *why);
bool taken_is_private(struct taken *taken, const char *id);
void taken_mark_queued(struct taken *taken, const char *id);
MUST_USE bool taken_delete(struct taken *taken, const char *id, struct fault *why);
