/* SQL for the application's programmer to copy. */
#pragma once

#include "base/memory.h"
#include "config/config.h"
#include "db/dialect.h"

/* The INSERT that sends one message. Release with free(). */
NEVER_NULL char *example_insert(const struct database_config *database,
                                const struct db_dialect *dialect);
