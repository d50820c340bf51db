/* What `smsbridge check` tells someone who is about to put us on their own tables. */
#include "store/layout.h"
#include "store/schema.h"
#include "store/sql.h"

#include <inttypes.h>

struct waiting {
	int64_t all;
	int64_t stale;
	int64_t unfit;
};

static void read_waiting(void *waiting, const struct db_value *cells)
{
	*(struct waiting *)waiting =
		(struct waiting){ db_to_number(&cells[0]), db_to_number(&cells[1]),
		                  db_to_number(&cells[2]) };
}

static void tell(const struct session *session, const struct waiting *waiting, int64_t abandoned,
                 struct buffer *lines)
{
	const struct layout *layout = session->layout;

	buffer_format(lines,
	              "%" PRId64 " waiting row(s) would go out; %" PRId64
	              " more are past max_age or their own time, and would expire\n",
	              waiting->all - waiting->stale, waiting->stale);
	if (waiting->unfit)
		buffer_format(
			lines,
			"%" PRId64
			" of these would be passed over, as their keys have %d bytes or more\n",
			waiting->unfit, ROW_KEY_SIZE);
	if (abandoned) {
		buffer_format(lines,
		              "%" PRId64 " row(s) were left in flight by another gateway. They may "
		              "have gone out, so they are not sent; to send one, SET ",
		              abandoned);
		sql_spell(session->dialect, layout->how_to_resend, lines);
		buffer_add_text(lines, "\n");
	}
	if (layout->wanted_index) {
		buffer_add_text(lines,
		                "this index would make polling cheaper, and resends prompt: ");
		sql_spell(session->dialect, layout->wanted_index, lines);
		buffer_add_text(lines, ";\n");
	}
}

bool schema_findings(struct session *session, msec max_age, struct buffer *lines)
{
	msec usual_timeout = session->timeout;
	struct waiting waiting = { 0 };
	int64_t abandoned = 0;
	int version = 0;

	if (session->config->layout == LAYOUT_NATIVE)
		return true;
	if (!session_find_layout(session) || !schema_version(session, &version))
		return false;
	const struct sql_argument *arguments =
		SQL_ARGUMENTS({ "max_age", db_number(max_age) },
	                      { "has_claims", sql_number_or_null(version > 0) },
	                      { "first_key", db_text(NULL) }, { "last_key", db_text(NULL) });
	session->timeout = session->config->migrate_timeout; /* these read the whole table */
	bool counted = sql_run(session,
	                       &(struct sql_call){ session->layout->count_waiting, arguments,
	                                           .on_row = read_waiting, .context = &waiting }) &&
	               sql_number(session, session->layout->count_abandoned, arguments, &abandoned);
	session->timeout = usual_timeout;
	if (counted)
		tell(session, &waiting, abandoned, lines);
	return counted;
}
