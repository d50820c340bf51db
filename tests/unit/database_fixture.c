#include "database_fixture.h"

#include "base/buffer.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"

#include <stdio.h>

struct fixture fixture;
static struct buffer texts;

int fixture_set_up(void **state)
{
	const char *settings = getenv("SMSBRIDGE_TEST_DATABASE");
	struct fault why;

	(void)state;
	process_init();
	char *folder = folder_create_scratch(&why);

	assert_non_null(folder);
	TEXT_COPY(fixture.folder, folder);
	free(folder);
	char *own = text_format("url = sqlite:%s/test.db", fixture.folder);
	char *text = text_format("[service]\nstate_dir = %s\n[database main]\n%s\n", fixture.folder,
	                         settings ? settings : own);

	fixture.config = config_parse(text, "test", &why);
	free(text);
	free(own);
	fixture.database = fixture.config ? database_open(fixture.config->databases, &why) : NULL;
	if (!fixture.database)
		fail_msg("%s", why.text);
	borrow(&fixture.ours);
	borrow(&fixture.theirs);
	return 0;
}

int fixture_tear_down(void **state)
{
	(void)state;
	if (fixture.ours.link)
		session_return(&fixture.ours);
	if (fixture.theirs.link)
		session_return(&fixture.theirs);
	database_close(fixture.database);
	config_release(fixture.config);
	buffer_free(&texts);
	folder_remove(fixture.folder);
	return 0;
}

bool engine_is(const char *name)
{
	return text_equal(database_dialect(fixture.database)->name, name);
}

void expect_status(const struct session *session, enum db_status status)
{
	if (session->status != status)
		fail_msg("status %d, not %d; last fault: %s", session->status, status,
		         session->why.text);
}

void borrow(struct session *session)
{
	if (!session_borrow(session, fixture.database))
		fail_msg("%s", session->why.text);
}

void renew(struct session *session)
{
	session_return(session);
	borrow(session);
}

void script(struct session *session, const char *sql)
{
	if (!session_script(session, sql))
		fail_msg("%s: %s", sql, session->why.text);
}

void begin(struct session *session)
{
	if (!session_begin(session))
		fail_msg("%s", session->why.text);
}

void commit(struct session *session)
{
	if (!session_commit(session))
		fail_msg("%s", session->why.text);
}

static void read_with(struct session *session, const char *sql,
                      void (*on_row)(void *context, const struct db_value *cells), void *context)
{
	if (!session_run(session,
	                 &(struct db_query){ .sql = sql, .on_row = on_row, .context = context }))
		fail_msg("%s: %s", sql, session->why.text);
}

static void take_number(void *number, const struct db_value *cells)
{
	*(int64_t *)number = db_to_number(cells);
}

int64_t number_from(struct session *session, const char *sql)
{
	int64_t number = -1;

	read_with(session, sql, take_number, &number);
	return number;
}

static void take_text(void *context, const struct db_value *cells)
{
	char text[512];

	db_to_text(cells, text, sizeof text);
	buffer_format(context, "%s|", text);
}

const char *texts_from(struct session *session, const char *sql)
{
	buffer_clear(&texts);
	read_with(session, sql, take_text, &texts);
	return buffer_text(&texts);
}

enum db_status run_with(struct session *session, const char *sql, const struct db_value *values,
                        size_t count)
{
	struct db_query query = { .sql = sql, .values = values, .value_count = count };

	return session_run(session, &query) ? DB_OK : session->status;
}
