/* How one engine spells the few things that SQL leaves open. In a pattern, @ is the operand. */
#pragma once

#include "base/base.h"

struct db_dialect {
	const char *name;        /* also the folder in sql/ */
	const char *now;         /* the server's clock, comparable with `time_key` */
	const char *time_key;    /* a time column as its index sorts it */
	const char *to_millis;   /* a `time_key` as milliseconds since 1970 */
	const char *from_millis; /* the reverse, fit for storing; may name @ only once */
	const char *to_stamp;    /* a `time_key`, fit for storing */
	const char *byte_length;
	const char *use_index;      /* follows a table's name, where the planner needs telling */
	const char *skip_duplicate; /* ends an INSERT; @ is a column of the unique key */
	const char *unique_ref;     /* the indexed form of sms_outbox.client_ref */
	const char *schema_exists;  /* gives 1 if there is an sms_schema table */
	const char *lock_rows;      /* ends a SELECT; skips locked rows where the server can */
	const char *schema_lock;    /* gives 1 once this session alone may migrate; may be NULL */
	const char *schema_unlock;
	const char *last_id; /* where there is no RETURNING */
	char name_quote;     /* around an account's name; 0 where there are no accounts */
	bool returning;
	bool nulls_need_order; /* `x IS NULL` uses an index's order only with x in the ORDER BY */
};

extern const struct db_dialect postgres_dialect;
extern const struct db_dialect mysql_dialect;
extern const struct db_dialect old_mysql_dialect; /* without SKIP LOCKED */
extern const struct db_dialect sqlite_dialect;
