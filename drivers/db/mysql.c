/* MySQL and MariaDB through either's client library: connecting, and transactions. */
#include "db/mysql_link.h"

#include "base/text.h"

#include <errmsg.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/*
 * A strict mode, so that nothing is cut silently, and none of those that change the grammar.
 * By its statistics, the server would read the whole table for a list of 200 values or more in a
 * column that is mostly NULL, as client_ref is. With a limit of 0 it asks the index instead.
 */
#define SESSION_SQL                                                                                \
	"SET NAMES utf8mb4, autocommit = 1, completion_type = 0, "                                 \
	"/*!50700 eq_range_index_dive_limit = 0, */ /*M!100310 eq_range_index_dive_limit = 0, */ " \
	"sql_safe_updates = 0, sql_auto_is_null = 0, "                                             \
	"sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'"
#define ASK_VERSION "; SELECT CONCAT(@@log_bin AND @@binlog_format = 'STATEMENT', VERSION())"
/* Each of these two gives a row if it is so. */
#define ASK_CLUSTERED "SHOW VARIABLES WHERE Variable_name = 'wsrep_on' AND Value = 'ON'"
#define ASK_CUT_OFF "SHOW STATUS WHERE Variable_name = 'wsrep_ready' AND Value = 'OFF'"
#define ASK_READ_ONLY "SELECT @@global.read_only"

static bool my_check(const struct db_site *site, struct fault *why)
{
	if (!site->database)
		return fault_set(why, "it names no database; write mysql://user@host/NAME");
	return my_check_options(site, why);
}

static void start_library(void)
{
	mysql_library_init(0, NULL, NULL);
}

#ifdef MARIADB_PACKAGE_VERSION

static _Thread_local struct deadline connect_by;

static int wait_while_connecting(my_socket socket, my_bool to_read, int timeout)
{
	(void)timeout;
	return !deadline_passed(connect_by) &&
	       wait_for((io_handle)socket, to_read ? WAIT_READ : WAIT_WRITE, NULL, connect_by);
}

/* The connect time-out does not cover a login over TLS. NULL gives the library its waits back. */
static void limit_waits(MYSQL *mysql, const struct deadline *by)
{
	if (by)
		connect_by = *by;
	mysql_optionsv(mysql, MARIADB_OPT_IO_WAIT, by ? wait_while_connecting : NULL);
}

#else

static void limit_waits(MYSQL *mysql, const struct deadline *by)
{
	(void)mysql, (void)by;
}

#endif

static enum db_status connect_to(struct my *my, const struct db_site *site, struct deadline by,
                                 struct fault *why)
{
	bool by_path = site->host && site->host[0] == '/';
	unsigned seconds = remote_seconds(deadline_left(by));
	unsigned tcp = MYSQL_PROTOCOL_TCP;
	unsigned off = 0;

	mysql_options(my->mysql, MYSQL_OPT_CONNECT_TIMEOUT, &seconds);
	mysql_options(my->mysql, MYSQL_OPT_LOCAL_INFILE, &off);
	mysql_options(my->mysql, MYSQL_SET_CHARSET_NAME, "utf8mb4");
	mysql_options4(my->mysql, MYSQL_OPT_CONNECT_ATTR_ADD, "program_name", "smsbridge");
	/* To the library "localhost" means the socket, whatever the port. */
	if (site->port && !by_path)
		mysql_options(my->mysql, MYSQL_OPT_PROTOCOL, &tcp);
	my_ask_for_tls(my->mysql, site);
	limit_waits(my->mysql, &by);
	bool connected = mysql_real_connect(my->mysql, by_path ? NULL : site->host, site->user,
	                                    site->password, site->database, (unsigned)site->port,
	                                    by_path ? site->host : NULL,
	                                    CLIENT_FOUND_ROWS | CLIENT_MULTI_STATEMENTS);

	limit_waits(my->mysql, NULL);
	if (connected)
		return my_has_wanted_tls(my->mysql, site, why) ? DB_OK : DB_REFUSED;
	if (deadline_passed(by))
		return remote_timed_out(why);
	enum db_status status = my_failure(my, NULL, why);

	remote_tell(mysql_error(my->mysql), why); /* no value has been sent yet */
	/* The server blocks a machine that breaks off too many handshakes, so do not hurry. */
	return mysql_errno(my->mysql) == CR_SSL_CONNECTION_ERROR ? DB_REFUSED : status;
}

static void read_version(struct my *my, const char *version)
{
	char *rest = NULL;

	my->mariadb = strstr(version, "MariaDB") != NULL;
	for (int part = 0; part < 3; part++) {
		my->version = my->version * 100 + least(strtol(version, &rest, 10), 99);
		version = rest + (*rest == '.');
	}
}

/* InnoDB refuses to write at READ COMMITTED while the binary log holds statements. */
static enum db_status set_up(struct my *my, bool servers_zone, struct fault *why)
{
	char answer[MY_ANSWER_SIZE] = "";
	enum db_status status =
		my_simple(my,
	                  servers_zone ? SESSION_SQL ASK_VERSION
	                               : SESSION_SQL ", time_zone = '+00:00'" ASK_VERSION,
	                  answer, why);

	if (status != DB_OK)
		return status;
	read_version(my, answer + 1);
	my->logs_statements = answer[0] == '1';
	if (my->logs_statements)
		return DB_OK;
	answer[0] = '\0';
	status = my_simple(my,
	                   "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED; " ASK_CLUSTERED,
	                   answer, why);
	my->clustered = answer[0];
	/* Otherwise a member answers before it has applied what the others have committed. */
	return status == DB_OK && my->clustered
	               ? my_simple(my, "SET wsrep_sync_wait = 7", NULL, why)
	               : status;
}

static enum db_status watch_and_set_up(struct my *my, const struct db_site *site,
                                       struct deadline by, struct fault *why)
{
	my->cutoff = cutoff_new((io_handle)my->mysql->net.fd);
	if (!my->cutoff)
		return remote_lost("this process has too many open files", why);
	cutoff_arm(my->cutoff, by);
	return my_leave(my, set_up(my, site->servers_zone, why), why);
}

/* What this sends gets no answer, and the cutoff ends a write that would block. */
static void my_close(void *connection)
{
	struct my *my = connection;
	MYSQL_STMT *statement = NULL;

	if (my->cutoff)
		cutoff_arm(my->cutoff, deadline_after(my->lost ? 0 : 50));
	mysql_close(my->mysql);
	while ((statement = statement_cache_remove_any(&my->statements)))
		mysql_stmt_close(statement);
	cutoff_free(my->cutoff);
	free(my);
}

static enum db_status open_here(const struct db_site *site, struct deadline by, void **connection,
                                struct fault *why)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, start_library);
	MYSQL *mysql = mysql_init(NULL);

	if (!mysql)
		return remote_lost("the MySQL client library does not start", why);
	struct my *my = memory_new(1, sizeof *my);

	my->mysql = mysql;
	enum db_status status = connect_to(my, site, by, why);

	if (status == DB_OK)
		status = watch_and_set_up(my, site, by, why);
	if (status == DB_OK)
		*connection = my;
	else
		my_close(my);
	return status;
}

static enum db_status my_open(const struct db_site *site, struct deadline by, void **connection,
                              struct fault *why)
{
	return remote_open(open_here, my_close, site, by, connection, why);
}

/* The server never speaks unasked, except to say goodbye. */
static bool my_hung_up(void *connection)
{
	const struct my *my = connection;

	return my->lost ||
	       wait_for((io_handle)my->mysql->net.fd, WAIT_READ, NULL, deadline_after(0));
}

/* `sql` ends with ASK_READ_ONLY. A privileged user's write would succeed on a demoted primary. */
static enum db_status expect_writable(struct my *my, const char *sql, struct fault *why)
{
	char answer[MY_ANSWER_SIZE] = "";
	enum db_status status = my_simple(my, sql, answer, why);

	if (status != DB_OK || remote_is_among(answer, "0, OFF"))
		return status;
	fault_format(why, "the server is set to read_only");
	return DB_READ_ONLY;
}

/* A member that is cut off still takes logins, and answers what needs no table. */
static enum db_status expect_in_cluster(struct my *my, struct fault *why)
{
	char answer[MY_ANSWER_SIZE] = "";
	enum db_status status = my_simple(my, ASK_CUT_OFF, answer, why);

	return status == DB_OK && answer[0]
	               ? remote_lost("the server is cut off from its Galera cluster", why)
	               : status;
}

static bool my_lost_conflict(void *connection)
{
	return ((const struct my *)connection)->lost_conflict;
}

static enum db_status my_probe(void *connection, struct deadline by, struct fault *why)
{
	struct my *my = connection;
	enum db_status status = my_enter(my, by, why);

	if (status == DB_OK && my->clustered)
		status = expect_in_cluster(my, why);
	if (status == DB_OK)
		status = expect_writable(my, ASK_READ_ONLY, why);
	return my_leave(my, status == DB_OK || status == DB_READ_ONLY ? status : DB_LOST, why);
}

static const struct db_dialect *my_dialect(void *connection)
{
	const struct my *my = connection;

	return my && my->version < (my->mariadb ? 100600 : 80001) ? &old_mysql_dialect
	                                                          : &mysql_dialect;
}

static enum db_status enter_intact(struct my *my, struct deadline by, struct fault *why)
{
	enum db_status status = my_enter(my, by, why);

	if (status != DB_OK || !my->rolled_back)
		return status;
	fault_format(why, "the transaction was rolled back after an error");
	return DB_REFUSED;
}

static enum db_status attempt(struct my *my, struct db_query *query, bool *outdated,
                              struct fault *why)
{
	enum db_status status = DB_OK;
	MYSQL_STMT *statement = my_prepare(my, query->sql, &status, why);

	query->changed = 0;
	if (!statement)
		return status;
	if (!db_query_fits(query, mysql_stmt_param_count(statement), why))
		return DB_REFUSED;
	if (!my->in_transaction && !mysql_stmt_field_count(statement))
		status = expect_writable(my, ASK_READ_ONLY, why);
	if (status != DB_OK)
		return status;
	my->values = remote_values_of(query);
	status = my_execute(my, statement, query, outdated, why);
	my->values = NO_VALUES;
	return status;
}

static enum db_status my_run(void *connection, struct db_query *query, struct deadline by,
                             struct fault *why)
{
	struct my *my = connection;
	bool outdated = false;
	enum db_status status = enter_intact(my, by, why);

	if (status == DB_OK)
		status = attempt(my, query, &outdated, why);
	if (outdated) {
		my_forget_statement(my, query->sql);
		status = attempt(my, query, &outdated, why);
	}
	return my_leave(my, status, why);
}

static enum db_status my_script(void *connection, const char *sql, struct deadline by,
                                struct fault *why)
{
	struct my *my = connection;
	enum db_status status = enter_intact(my, by, why);

	if (status == DB_OK)
		status = my_simple(my, sql, NULL, why);
	return my_leave(my, status, why);
}

static enum db_status finish(struct my *my, bool commit, struct fault *why)
{
	my->in_transaction = my->rolled_back = false;
	/* Galera can report success for a lost conflict, unless COMMIT is alone in its query. */
	if (commit && my->clustered) {
		enum db_status status =
			my_simple(my, "SET wait_timeout = @smsbridge_wait", NULL, why);

		return status == DB_OK ? my_simple(my, "COMMIT", NULL, why) : status;
	}
	return my_simple(my,
	                 commit ? "SET wait_timeout = @smsbridge_wait; COMMIT"
	                        : "SET wait_timeout = @smsbridge_wait; ROLLBACK",
	                 NULL, why);
}

/* Keeps the status and reason of what went wrong before, unless the rollback fails too. */
static enum db_status give_up(struct my *my, enum db_status status, struct fault *why)
{
	if (status == DB_LOST)
		return DB_LOST;
	enum db_status ended = finish(my, false, why);

	/* Galera reports a conflict with whatever statement comes next. */
	if (ended == DB_BUSY)
		ended = finish(my, false, why);
	return ended == DB_OK ? status : DB_LOST;
}

/* MySQL has no limit for an idle transaction, so the one for an idle session stands in. */
static enum db_status my_begin(void *connection, struct deadline by, struct fault *why)
{
	struct my *my = connection;
	enum db_status status = my_enter(my, by, why);
	char sql[160];

	if (status != DB_OK)
		return my_leave(my, status, why);
	snprintf(sql, sizeof sql,
	         "SET @smsbridge_wait = @@wait_timeout, wait_timeout = %u; START "
	         "TRANSACTION; " ASK_READ_ONLY,
	         remote_seconds(remote_limits(my->timeout).silence));
	status = expect_writable(my, sql, why);
	my->in_transaction = status == DB_OK;
	return my_leave(my, status == DB_OK ? status : give_up(my, status, why), why);
}

static enum db_status my_end(void *connection, bool commit, struct deadline by, struct fault *why)
{
	struct my *my = connection;

	if (!my->in_transaction && !my->lost)
		return DB_OK;
	enum db_status status = commit ? enter_intact(my, by, why) : my_enter(my, by, why);

	if (commit && status == DB_OK)
		status = finish(my, true, why);
	if (!commit || status != DB_OK)
		status = give_up(my, status, why);
	return my_leave(my, status, why);
}

const struct db_driver mysql_driver = {
	.schemes = (const char *const[]){ "mysql", "mariadb", NULL },
	.check = my_check,
	.open = my_open,
	.close = my_close,
	.hung_up = my_hung_up,
	.lost_conflict = my_lost_conflict,
	.probe = my_probe,
	.dialect = my_dialect,
	.run = my_run,
	.script = my_script,
	.begin = my_begin,
	.end = my_end,
};
