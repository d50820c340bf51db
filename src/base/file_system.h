/* What file_replace.c needs from each operating system. For src/base only. */
#pragma once

#include "base/fault.h"
#include "base/wait.h"

/* Says "cannot ACTION PATH: " and the reason for this thread's last failure. Always false. */
bool file_failed(struct fault *why, const char *action, const char *path);

/* Both create a file that does not exist, and give NO_HANDLE on failure. */
io_handle file_create_private(const char *path);
/* With the owner, the mode and the access list of `model`. */
io_handle file_create_like(const char *path, const char *model);

bool file_sync(io_handle file);

/* Where `path` leads if it is a link. NULL on failure; release with free(). */
char *file_follow(const char *path);
