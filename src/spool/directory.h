/*
 * An open folder that other users may write to. Names are bare file names. No call follows a
 * symbolic link inside the folder, or waits on a pipe.
 */
#pragma once

#include "base/buffer.h"
#include "base/fault.h"
#include "base/wait.h"

struct directory;

/* Both give NULL on failure. The second creates the folder, closed to other users. */
struct directory *directory_open(const char *path, struct fault *why);
struct directory *directory_open_inner(const struct directory *parent, const char *name,
                                       struct fault *why);
/* Takes NULL. */
void directory_close(struct directory *directory);

const char *directory_path(const struct directory *directory);
/* False once its path leads elsewhere, as after a mount or a removal. */
bool directory_is_current(const struct directory *directory);
bool directory_same(const struct directory *a, const struct directory *b);
/* Fails if somebody else has the lock. It lasts until the folder is closed. */
MUST_USE bool directory_lock(struct directory *directory, struct fault *why);

MUST_USE bool directory_list(const struct directory *directory,
                             void (*each)(void *context, const char *name), void *context,
                             struct fault *why);

enum entry_kind {
	ENTRY_NONE,
	ENTRY_FOLDER,
	ENTRY_FILE,
	ENTRY_UNUSABLE /* `why` says what it is instead */
};

/* Differs after a write, and stays the same when the file is moved. */
struct file_stamp {
	uint64_t identity;
	int64_t size;
	int64_t modified;
	/* These are not compared. */
	bool is_private; /* closed to other users */
	bool is_copy;    /* it has the time of an older file, as after mv from another disk */
};

static inline bool file_stamp_same(const struct file_stamp *a, const struct file_stamp *b)
{
	return a->identity == b->identity && a->size == b->size && a->modified == b->modified;
}

enum entry_kind directory_examine(const struct directory *directory, const char *name,
                                  struct file_stamp *stamp, struct fault *why);

enum file_use {
	FILE_UNREADABLE, /* `why` says why */
	FILE_HAS_WRITER,
	FILE_HAS_NO_WRITER,
	FILE_USE_UNKNOWN
};

enum file_use directory_probe(const struct directory *directory, const char *name,
                              struct fault *why);

/* Fails if the file passes the buffer's ceiling. */
MUST_USE bool directory_read(const struct directory *directory, const char *name,
                             struct buffer *content, struct fault *why);
/*
 * Creates or replaces a file, and syncs it. Whoever may read the folder may read the file, except
 * that a private file is never open to all users.
 */
MUST_USE bool directory_write(const struct directory *directory, const char *name,
                              const struct buffer *content, bool is_private, struct fault *why);

enum move_outcome {
	MOVE_DONE,
	MOVE_NO_SOURCE,
	MOVE_NAME_IN_USE,
	MOVE_FAILED
};

/* In one step, so within one file system. Sets `why` unless it is done. */
MUST_USE enum move_outcome directory_move(const struct directory *from, const char *name,
                                          const struct directory *to, const char *new_name,
                                          bool replace, struct fault *why);
/* True also if it was not there. */
MUST_USE bool directory_delete(const struct directory *directory, const char *name,
                               struct fault *why);
/* Makes the moves so far outlast a power cut. */
MUST_USE bool directory_sync(const struct directory *directory, struct fault *why);

enum file_change {
	CHANGE_APPEARED,
	CHANGE_WRITTEN, /* only where CHANGE_CLOSED is going to follow */
	CHANGE_CLOSED,
	CHANGE_MOVED_IN,
	CHANGE_REMOVED,
	CHANGE_MISSED /* of any files; the name is "" */
};

typedef void change_listener(void *context, enum file_change change, const char *name);

/* Starts to collect changes. Without it, or on a network folder, directory_wait only waits. */
MUST_USE bool directory_watch(struct directory *directory, struct fault *why);
/* Returns after some changes, a wake or the deadline. */
void directory_wait(struct directory *directory, struct waker *waker, struct deadline until,
                    change_listener *listener, void *context);
