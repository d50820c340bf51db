/* Oracle Database 12.1 and later. */
#include "db/dialect.h"

#define TO_MILLIS(time)                                                                            \
	"(ROUND((CAST(SYS_EXTRACT_UTC(" time ") AS DATE) - DATE '1970-01-01') * 86400) * 1000 + "  \
	"TO_NUMBER(TO_CHAR(SYS_EXTRACT_UTC(" time "), 'FF3')))"
#define EPOCH "TIMESTAMP '1970-01-01 00:00:00 +00:00'"
#define STAMP(time) "CAST(" time " AS TIMESTAMP(3) WITH LOCAL TIME ZONE)"

#define STORED(name) "CASE WHEN " name " = LOWER(" name ") THEN UPPER(" name ") ELSE " name " END"
#define OWNER "NVL(" STORED(":schema") ", SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA'))"
#define TABLE OWNER " AND table_name = " STORED(":table")
#define COLUMN TABLE " AND column_name = " STORED(":column")

/* A character set's name has its language, then its bits, as in WE8MSWIN1252 and ZHS16GBK. */
#define CHARSET "NLS_CHARSET_NAME(NLS_CHARSET_ID(character_set_name))"
#define WIDTHS                                                                                     \
	"CASE WHEN " CHARSET " = 'AL32UTF8' THEN 1234 WHEN " CHARSET " = 'AL16UTF16' THEN 2224 "   \
	"WHEN character_set_name = 'NCHAR_CS' THEN 3336 WHEN " CHARSET " = 'UTF8' THEN 1236 "      \
	"ELSE DECODE(REGEXP_SUBSTR(" CHARSET ", '[0-9]+'), '16', 1222, '32', 1444, 1111) END"

const struct db_dialect oracle_dialect = {
	.name = "oracle",
	.quoted = "\"@\"",
	.as_text = "(@ || '')", /* unlike a cast, it keeps national characters, and LOBs whole */
	.as_number = "CAST(@ AS NUMBER(19))",
	.byte_length = "LENGTH(@)", /* LENGTHB does not take every LOB */
	.key_length = "(LENGTH(@) * CASE WHEN LENGTH(ASCIISTR(@)) > LENGTH(@) THEN 4 ELSE 1 END)",
	.as_name = "TO_NCHAR(@)",
	.as_word = "TO_CHAR(@)", /* a CASE does not convert national characters */
	.typed = "NULL",         /* the branches of a CASE are not converted */
	.limit = "FETCH FIRST @ ROWS ONLY",
	.any_rows = "AND ROWNUM <= @", /* FETCH FIRST does not go with FOR UPDATE */

	.now = "SYSTIMESTAMP",
	.now_millis = TO_MILLIS("SYSTIMESTAMP"),
	.time_key = "@",
	.any_time = "CAST(@ AS TIMESTAMP WITH TIME ZONE)",
	.to_millis = TO_MILLIS("@"),
	.from_millis = STAMP(EPOCH " + INTERVAL '0.001' SECOND * CAST(@ AS NUMBER)"),
	.local_type = "DATE",
	.to_stamp = STAMP("@"),
	.local_now = "CAST(SYSTIMESTAMP AS TIMESTAMP(0) WITH TIME ZONE)",
	.to_local_stamp = STAMP(EPOCH " + INTERVAL '1' SECOND * TRUNC(CAST(@ AS NUMBER) / 1000)"),

	.unique_ref = "client_ref",
	.changed_rows = "kept_differs = 1",
	.lock_rows = " FOR UPDATE SKIP LOCKED",
	/* The key may come from a trigger. The session keeps it, as there is no result to hold it.
	 */
	.before_insert = "DECLARE made VARCHAR2(100); BEGIN",
	.after_insert = "RETURNING @ INTO made; DBMS_APPLICATION_INFO.SET_CLIENT_INFO(made); END;",
	.last_id = "SELECT SYS_CONTEXT('USERENV', 'CLIENT_INFO') FROM dual",

	.table_exists = "SELECT count(*) FROM all_tab_columns WHERE owner = " TABLE,
	.table_identity = "SELECT max(data_object_id) FROM all_objects WHERE object_type = 'TABLE' "
			  "AND owner = " OWNER " AND object_name = " STORED(":table"),
	.column_facts = "SELECT NULLIF(char_length, 0), NULL, "
			"CASE nullable WHEN 'Y' THEN 1 ELSE 0 END, "
			"CASE data_type WHEN 'RAW' THEN 1 ELSE 0 END, "
			"CASE WHEN char_length > 0 THEN data_length END, " WIDTHS " "
			"FROM all_tab_columns WHERE owner = " COLUMN,
	.holds_numbers = "SELECT count(*) FROM all_tab_columns WHERE data_type IN ('NUMBER', "
			 "'FLOAT') AND owner = " COLUMN,
	.holds_integers = "SELECT count(*) FROM all_tab_columns WHERE data_type IN ('NUMBER') AND "
			  "data_scale = 0 AND data_precision <= 18 AND owner = " COLUMN,
	.leading_indexes = "SELECT count(*) FROM all_ind_columns WHERE column_position = 1 AND "
			   "table_owner = " COLUMN,

	.drop_table = "DROP TABLE @ PURGE",
	.script_start = "WHENEVER SQLERROR EXIT FAILURE\n",
	.account_quote = '"',
	.exact_in_millis = true,
	.capitalises = true,
	.empty_is_null = true,
};
