/* What the files of the SQLite driver share. */
#pragma once

#include "db/driver.h"
#include "db/statement_cache.h"

#include <sqlite3.h>

struct lite {
	sqlite3 *db;
	struct deadline by; /* of the call in progress */
	bool in_transaction;
	struct db_value *cells;
	size_t cell_capacity;
	struct statement_cache cache;
	struct log_watch *watch; /* NULL unless it listens */
};

extern const struct db_announcer sqlite_announcer;
