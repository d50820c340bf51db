/* How one engine spells the few things that SQL leaves open. In a pattern, @ is the operand,
 * and @@ is an @. */
#pragma once

#include "base/base.h"

/* A pattern whose operand may be a bound value names it once: the first five, and those from
 * milliseconds. */
struct db_dialect {
	const char *name; /* also the folder in sql/ */

	const char *quoted; /* a name that holds no quote */
	const char *as_text;
	const char *as_number;
	const char *byte_length; /* in UTF-8, or less */
	const char *limit;       /* follows an ORDER BY */

	const char *now;             /* the server's clock, comparable with `time_key` */
	const char *now_millis;      /* since 1970; right also in the hour that a zone repeats */
	const char *time_key;        /* a time column as its index sorts it */
	const char *to_millis;       /* a `time_key` as milliseconds since 1970 */
	const char *from_millis;     /* the reverse, fit for storing */
	const char *to_stamp;        /* a `time_key`, fit for storing */
	const char *local_now;       /* `now`, rounded as a column of whole seconds rounds it */
	const char *to_local_stamp;  /* from milliseconds, to whole seconds in the session's zone */
	const char *time_of_day;     /* NULL where Gammu has no tables */
	bool repeated_hour_is_first; /* how `to_millis` reads a local time that came twice */
	const char *to_host_stamp;   /* `to_local_stamp` by the host's zone, where that differs */
	const char *local_type;      /* of a time without a zone */

	const char *use_index;      /* follows a table's name, where the planner needs telling */
	const char *skip_duplicate; /* ends an INSERT; @ is a column of the unique key */
	const char *unique_ref;     /* the indexed form of sms_outbox.client_ref */
	const char *changed_rows;   /* optional; see sql.h */
	const char *lock_rows;      /* ends a SELECT; skips locked rows where the server can */
	const char *schema_lock;    /* gives 1 once this session alone may migrate; may be NULL */
	const char *schema_unlock;
	const char *last_id; /* where there is no RETURNING */
	const char
		*id_step; /* optional: between the keys of one INSERT, whose first is `last_id` */

	/* Questions to the catalogue. Each takes :schema (NULL for the usual one) and :table. */
	const char *table_exists;
	/* A number that changes when the table is made anew, as by a restore. May be NULL. */
	const char *table_identity;
	/*
	 * And :column -> most characters or NULL, character set or NULL, may be NULL, is binary,
	 * most bytes or NULL, widths. The four digits of the last are the bytes that a character
	 * takes there if it has 1, 2, 3 or 4 in UTF-8.
	 */
	const char *column_facts;
	const char *holds_numbers;         /* and :column -> 1 if so; may be NULL */
	const char *holds_integers;        /* the same, for whole numbers that fit 64 bits */
	const char *leading_indexes;       /* and :column -> how many indexes begin with it */
	const char *lacks_transactions;    /* NULL where every table has them */
	const char *refuses_mixed_engines; /* takes nothing; 1 if tables without must be written
	                                      first */
	const char *narrowed; /* :text as character set @ can hold it; NULL where none is named */

	/* The rest is for engines that stray from the usual spelling; see sql.h. */
	const char *as_key;
	const char *key_length; /* of an `as_key`: in UTF-8, or more */
	const char *as_name;
	const char *substring;
	const char *trimmed;
	const char *as_word;
	const char *typed;
	const char *any_rows;
	const char *any_time; /* a column with or without a zone, as a `time_key` */
	const char *lock_hint;
	const char *pass_hint;
	const char *before_insert; /* these three make an INSERT give its key, or leave it for
	                              `last_id` */
	const char *before_values;
	const char *after_insert;
	const char *drop_table;
	const char *script_start; /* in place of "BEGIN;" */
	bool exact_in_millis;     /* a `time_key` travels as a number, not as text */
	bool marks_unicode;       /* N'...' */
	bool capitalises;         /* a name that has no capitals stands for the one in capitals */
	bool empty_is_null;

	char account_quote; /* 0 where there are no accounts */
	bool has_arrays;    /* as PostgreSQL spells them */
	bool returning;
	bool returns_in_order; /* RETURNING follows the rows of a VALUES list */
	bool nulls_need_order; /* `x IS NULL` uses an index's order only with x in the ORDER BY */
};

extern const struct db_dialect postgres_dialect;
extern const struct db_dialect mysql_dialect;
extern const struct db_dialect old_mysql_dialect; /* without SKIP LOCKED */
extern const struct db_dialect sqlite_dialect;
extern const struct db_dialect mssql_dialect;
extern const struct db_dialect oracle_dialect;

/* NULL if there is none. */
const struct db_dialect *dialect_named(const char *name);
