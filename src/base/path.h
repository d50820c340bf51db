/* File names, and what is to be found under them. Release new strings with free(). */
#pragma once

#include "base/fault.h"
#include "base/memory.h"

#ifdef _WIN32 /* where every path may start with %ProgramData% */
#define USUAL_FOLDER "%ProgramData%\\smsbridge"
#define USUAL_CONFIG USUAL_FOLDER "\\smsbridge.conf"
#define USUAL_STATE_DIR USUAL_FOLDER "\\state"
#else
#define USUAL_CONFIG "/etc/smsbridge/smsbridge.conf"
#define USUAL_STATE_DIR "/var/lib/smsbridge"
#endif

/* `path` made absolute, taking a relative one from `folder`, or from the current folder if NULL. */
NEVER_NULL char *path_from(const char *folder, const char *path);
/* The absolute name of the folder that `path` is in. */
NEVER_NULL char *path_folder(const char *path);

/* Whether `path` is `folder` or below it, going by their absolute names alone. */
bool path_is_within(const char *path, const char *folder);

/* True only if it is known not to exist, as opposed to being closed to this user. */
bool path_is_absent(const char *path);

/* Whether this user could write in the folder, once it is created. Changes nothing. */
MUST_USE bool folder_is_usable(const char *path, struct fault *why);

/* Creates a private temporary folder, and gives its name; NULL on failure. */
char *folder_create_scratch(struct fault *why);
/* Removes it with all that it holds, following no link. */
void folder_remove(const char *path);
