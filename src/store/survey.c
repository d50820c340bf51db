#include "store/survey.h"

#include "database/sql.h"

enum {
	STRETCH = 1000,
	/* The tail is never shorter, so that inserts which commit out of order still land in it. */
	TAIL = 200,
	/* Not even old rows leave it all, or one key far above the others would hide new rows. */
	SHORTEST_TAIL = 16
};

/* As long as a pass over a million waiting rows. */
static const msec SOON = 10 * MINUTE;

/* The keys from the tail's start, of which the last TAIL stay in the tail. */
struct stretch {
	struct row_key latest[TAIL + 1]; /* a ring */
	size_t count;
};

static void read_key(void *context, const struct db_value *cells)
{
	struct stretch *stretch = context;

	row_key_read(&stretch->latest[stretch->count++ % (TAIL + 1)], cells);
}

static bool ask(struct session *session, const char *text, const struct key_range *range,
                void (*on_row)(void *context, const struct db_value *cells), void *context)
{
	const struct sql_argument *arguments = SQL_ARGUMENTS(
		{ "first_key", sql_text_or_null(range->first.text) },
		{ "last_key", sql_text_or_null(range->last.text) }, { "has_claims", db_number(1) },
		{ "limit", db_number(STRETCH + TAIL) });

	return sql_run(session,
	               &(struct sql_call){ text, arguments, .on_row = on_row, .context = context });
}

/* A new row with a text key need not land in the tail, and no tail follows the highest number. */
static bool is_counted(const struct layout *layout, const struct row_key *key)
{
	int64_t number = 0;

	return !layout->view.text_keys && text_to_number(key->text, &number) && number < INT64_MAX;
}

struct live_stretch {
	struct surveyed *surveyed;
	struct key_range keys;
	size_t index;
};

static void read_priority(void *context, const struct db_value *cells)
{
	const struct live_stretch *live = context;
	struct surveyed *surveyed = live->surveyed;
	bool due = db_to_number(&cells[2]);
	msec wait = db_to_number(&cells[3]);
	/* A row whose time is long past waits for something else. */
	bool soon = !due && cells[3].type != DB_NULL && wait > -SECOND && wait < SOON;

	surveyed->live_rows += db_to_number(&cells[1]);
	if (due)
		ranges_note_due(&surveyed->ranges.due, priority_of(cells), &live->keys,
		                live->index);
	if (due || soon)
		ranges_note_due(&surveyed->soon, priority_of(cells), &live->keys, live->index);
	if (!soon)
		return;
	msec due_at = clock_now() + greatest(wait, 1);

	if (!surveyed->soon_at || due_at < surveyed->soon_at) {
		surveyed->soon_at = due_at;
		surveyed->soon_priority = priority_of(cells);
	}
}

bool survey_note_time(struct survey *survey)
{
	struct surveyed *known = &survey->known;

	if (!known->soon_at || clock_now() < known->soon_at)
		return false;
	known->ranges.due = known->soon;
	known->soon_at = 0;
	return true;
}

/* `keys` are at the start of the tail, which then begins at `next`. */
static bool note_stretch(struct session *session, struct surveyed *surveyed,
                         const struct key_range *keys, const struct row_key *next)
{
	const struct layout *layout = session->layout;
	struct key_ranges *ranges = &surveyed->ranges;
	size_t count = ranges->count - 1;
	bool joins = surveyed->ends_live || count == RANGES_MOST;
	struct live_stretch live = { surveyed, .index = count - joins };

	if (!layout->unindexed)
		live.keys = *keys;
	else if (!ask(session, layout->first_live, keys, row_key_read, &live.keys.first) ||
	         (live.keys.first.text[0] &&
	          !ask(session, layout->last_live, keys, row_key_read, &live.keys.last)))
		return false;
	bool is_live = live.keys.last.text[0];

	if (is_live && !ask(session, layout->live_priorities, &live.keys, read_priority, &live))
		return false;
	if (is_live && joins)
		ranges->items[live.index].last = live.keys.last;
	else if (is_live)
		ranges->items[count++] = live.keys;
	ranges->items[count] = (struct key_range){ .first = *next };
	ranges->count = count + 1;
	/* Without the index a pass is long, so rows that fall due wait for it only if they must. */
	ranges->lists_priorities = is_counted(layout, next) &&
	                           surveyed->live_rows >= (layout->unindexed ? STRETCH : 1);
	surveyed->ends_live = is_live;
	return true;
}

/* `*keys` is what was surveyed; the whole tail if that is short, and then `last` is empty. */
static bool take_stretch(struct session *session, struct surveyed *surveyed, struct key_range *keys)
{
	const struct layout *layout = session->layout;
	struct stretch stretch = { .count = 0 };

	*keys = surveyed->ranges.items[surveyed->ranges.count - 1];
	if (!layout->unindexed && layout->view.text_keys)
		return true;
	if (!ask(session, layout->unindexed ? layout->keys_from : layout->waiting_keys, keys,
	         read_key, &stretch))
		return false;
	if (stretch.count > SHORTEST_TAIL)
		surveyed->newest = stretch.latest[(stretch.count - 1 - SHORTEST_TAIL) % (TAIL + 1)];
	if (stretch.count < 2 * (size_t)TAIL)
		return true;
	struct row_key next = stretch.latest[(stretch.count + 1) % (TAIL + 1)];

	if (!layout->unindexed && !is_counted(layout, &next))
		return true;
	keys->last = stretch.latest[stretch.count % (TAIL + 1)];
	/* With the index, the keys were only those of waiting rows; others may lie between. */
	if (!layout->unindexed)
		next = row_key_of(row_key_number(&keys->last) + 1);
	return note_stretch(session, surveyed, keys, &next);
}

static bool take_aged(struct session *session, struct survey *survey)
{
	const struct key_ranges *ranges = &survey->known.ranges;
	struct key_range keys = { ranges->items[ranges->count - 1].first, survey->aged };

	int64_t aged = row_key_number(&survey->aged);

	/* As numbers, because the server may spell its keys with leading zeros. */
	if (!ranges->lists_priorities || !is_counted(session->layout, &survey->aged) ||
	    aged < row_key_number(&keys.first) || aged > row_key_number(&survey->known.newest))
		return true;
	struct row_key next = row_key_of(aged + 1);

	return note_stretch(session, &survey->known, &keys, &next);
}

bool survey_age_tail(struct session *session, struct survey *survey)
{
	survey->aged = survey->newest;
	survey->newest = survey->known.newest;
	return take_aged(session, survey);
}

bool survey_step(struct session *session, struct survey *survey, bool *pass_ended)
{
	struct surveyed *found = &survey->found;
	struct key_range keys;
	int64_t abandoned = 0;

	found->ranges.count += !found->ranges.count;
	if (!take_stretch(session, found, &keys) ||
	    !ask(session, session->layout->count_abandoned, &keys, db_read_number, &abandoned))
		return false;
	found->abandoned += abandoned;
	*pass_ended = !keys.last.text[0];
	if (!*pass_ended)
		return true;
	survey->known = *found;
	*found = (struct surveyed){ 0 };
	return take_aged(session, survey);
}

bool survey_shorten_tail(struct session *session, struct survey *survey, bool *short_now)
{
	struct key_range keys;
	bool taken = take_stretch(session, &survey->known, &keys);

	*short_now = !keys.last.text[0];
	return taken;
}

static bool next_priority(struct session *session, const char *text, int64_t *priority)
{
	struct db_value below = *priority == NEVER ? db_text(NULL) : db_number(*priority);

	*priority = -NEVER;
	return sql_number(session, text, SQL_ARGUMENTS({ "below", below }), priority);
}

bool survey_priorities(struct session *session, struct key_ranges *ranges)
{
	const struct layout *layout = session->layout;
	struct key_ranges found = { .count = 1 };
	int64_t priority = NEVER;

	for (int count = 0; count <= FEW_PRIORITIES && priority != -NEVER; count++)
		if (!next_priority(session, layout->next_priority, &priority))
			return false;
	found.lists_priorities = priority != -NEVER;
	if (found.lists_priorities) {
		const struct sql_argument *arguments = SQL_ARGUMENTS(
			{ "after_key", db_text(NULL) }, { "before_key", db_text(NULL) },
			{ "limit", db_number(TAIL) });

		if (!sql_run(session,
		             &(struct sql_call){ layout->newest, arguments, .on_row = row_key_read,
		                                 .context = &found.items[0].first }))
			return false;
		priority = NEVER;
	}
	for (int count = 0; count <= FEW_PRIORITIES && priority != -NEVER; count++) {
		if (!next_priority(session, layout->next_due_priority, &priority))
			return false;
		if (priority != -NEVER)
			ranges_note_due(&found.due, (int)priority, &found.items[0], 0);
	}
	found.due.lacks_lowest = priority != -NEVER;
	*ranges = found;
	return true;
}
