/* Replacing a file that an administrator has set up, so that the same people may use it. */
#pragma once

#include "base/fault.h"

/* Whether file_rewrite could replace this file, which exists. Changes nothing. */
MUST_USE bool file_is_rewritable(const char *path, struct fault *why);

/*
 * Like file_replace, for the file whose name is that of `path` and `suffix`. It gets the owner, the
 * mode and the access list of `path`; on Windows, an account that may not name another owner
 * becomes the owner. Links are followed first, as the real file's folder may be all that keeps
 * others out.
 */
MUST_USE bool file_write_beside(const char *path, const char *suffix, const void *bytes,
                                size_t length, struct fault *why);

MUST_USE static inline bool file_rewrite(const char *path, const void *bytes, size_t length,
                                         struct fault *why)
{
	return file_write_beside(path, "", bytes, length, why);
}
