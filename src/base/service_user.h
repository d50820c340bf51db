/* The account that the packaged service runs under. */
#pragma once

#include "base/fault.h"

/*
 * As root, becomes that account for good if the service may write in the folder of `path`. A
 * configuration can name a library to load, so root must not act on one that the service wrote.
 */
MUST_USE bool service_user_assume(const char *path, struct fault *why);
