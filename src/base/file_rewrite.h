/* Replacing a file that an administrator has set up, so that the same people may use it. */
#pragma once

#include "base/fault.h"

/* Whether file_rewrite could replace this file, which exists. Changes nothing. */
MUST_USE bool file_is_rewritable(const char *path, struct fault *why);

/*
 * Like file_replace, but follows links and keeps the owner, the mode and the access list. On
 * Windows, an account that may not name another owner becomes the owner.
 */
MUST_USE bool file_rewrite(const char *path, const void *bytes, size_t length, struct fault *why);

/* Like file_replace, with the owner, the mode and the access list of the file `model`. */
MUST_USE bool file_replace_like(const char *path, const char *model, const void *bytes,
                                size_t length, struct fault *why);
