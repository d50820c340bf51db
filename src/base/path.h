/* File names. The results are new strings; release with free(). */
#pragma once

#include "base/memory.h"

/* `path` made absolute, taking a relative one from `folder`, or from the current folder if NULL. */
NEVER_NULL char *path_from(const char *folder, const char *path);
/* The absolute name of the folder that `path` is in. */
NEVER_NULL char *path_folder(const char *path);
