/* Deleting or blanking old rows. */
#include "store/outbox_keys.h"

struct aging {
	struct retention *retention;
	msec latest_now; /* if the server says later, its clock has only just been set */
	size_t seen;
	struct found_keys deleted;
	struct found_keys blanked;
};

static void read_age(void *context, const struct db_value *cells)
{
	struct aging *aging = context;
	struct retention *retention = aging->retention;
	msec touched = 0;

	for (int column = 2; column <= 5; column++)
		touched = greatest(touched, db_to_number(&cells[column]));
	msec now = least(db_to_number(&cells[6]), aging->latest_now);
	msec age = db_to_number(&cells[1]) ? now - touched : 0;

	if (retention->delete_after && age > retention->delete_after)
		keys_find(&aging->deleted, cells);
	else if (retention->blank_after && age > retention->blank_after && db_to_number(&cells[7]))
		keys_find(&aging->blanked, cells);
	row_key_read(&retention->after, &cells[0]);
	aging->seen++;
}

/* For a long list MySQL would scan the table, and wait for each row that others have locked. */
static bool run_for_each(const struct outbox *outbox, const char *text, const struct key_list *keys)
{
	for (size_t i = 0; i < keys->count; i++)
		if (!sql_run(outbox->session, &(struct sql_call){ text, .list = &keys->values[i],
		                                                  .list_length = 1 }))
			return false;
	return true;
}

/* Locks first, so that a row which the application has locked is left for the next pass. */
static bool retire_with(const struct outbox *outbox, const char *text, const struct key_list *keys)
{
	struct found_keys locked = { .list.count = 0 };
	struct sql_call lock = { outbox->session->layout->lock_for_result, .on_row = keys_find,
		                 .context = &locked };
	bool retired =
		!keys->count ||
		(session_begin(outbox->session) && keys_run(outbox, keys, lock) &&
	         run_for_each(outbox, text, &locked.list) && session_commit(outbox->session));

	session_rollback(outbox->session);
	return retired;
}

bool outbox_retire(const struct outbox *outbox, struct retention *retention)
{
	struct row_key after = retention->after;
	const struct server_clock *clock = outbox->clock;
	struct aging aging = { retention, .latest_now = clock && clock->known
		                                                ? clock_steady() + clock->ahead
		                                                : NEVER };
	struct sql_call call = { outbox->session->layout->aged,
		                 SQL_ARGUMENTS({ "after_key", sql_text_or_null(after.text) },
		                               { "limit", db_number(OUTBOX_BATCH) }),
		                 .on_row = read_age, .context = &aging };

	if (!sql_run(outbox->session, &call))
		return false;
	if (aging.seen < OUTBOX_BATCH)
		retention->after.text[0] = '\0';
	return retire_with(outbox, outbox->session->layout->blank_finished, &aging.blanked.list) &&
	       retire_with(outbox, outbox->session->layout->delete_finished, &aging.deleted.list);
}
