/* Trying a database as the service would use it, for `smsbridge check` and the console. */
#pragma once

#include "base/buffer.h"
#include "config/config.h"

enum check_outcome {
	CHECK_READY,
	CHECK_TABLES_TO_COME, /* the service will make or upgrade them */
	CHECK_IN_DOUBT,       /* nothing failed, but it cannot say that all would work */
	CHECK_UNREACHABLE,    /* this and the rest are failures */
	CHECK_LACKS_RIGHTS,
	CHECK_NOT_MIGRATED,
	CHECK_TABLES_UNFIT
};

/* Changes nothing. `finding` is always set, with the fix for a failure. Adds lines of advice. */
enum check_outcome database_check(const struct config *config,
                                  const struct database_config *settings, struct fault *finding,
                                  struct buffer *notes);

static inline bool check_failed(enum check_outcome outcome)
{
	return outcome >= CHECK_UNREACHABLE;
}

/* The path of a SQLite file that is not there yet, and that connecting would create; or NULL. */
const char *database_missing_file(const struct database_config *settings);
