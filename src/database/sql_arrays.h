/* Private to sql.c: running a statement that has {arrays}. */
#pragma once

#include "database/database.h"

/* Each place in the statement gets an array of its values in many of the query's rounds. */
MUST_USE bool sql_run_with_arrays(struct session *session, struct db_query *query);
