/* Moving each lane's cursor past the rows that it has judged. */
#include "feeder/search/internal.h"

#include <string.h>

enum {
	FEW_YOUNG_ROWS = 64,
	YOUNG_ROWS_A_MS = 4 /* of the wait before they are passed again */
};

/* The server may sort text keys differently, but a page always leads on from where it began. */
static bool advance(const struct search *search, struct outbox_position *position,
                    const struct candidate *row)
{
	bool leads_on =
		row && (outbox_position_compare(position, &row->position) < 0 ||
	                outbox_position_compare(position, &search->pages[row->stream].from) == 0);

	if (leads_on)
		*position = row->position;
	return leads_on;
}

/* True if it has left old rows behind that it had not passed before. */
static bool move_cursor(const struct search *search, struct cursor *cursor, size_t count,
                        bool at_end)
{
	const struct candidate *last[STREAM_COUNT] = { NULL };
	const struct candidate *settled[STREAM_COUNT] = { NULL };
	bool passed = false;

	cursor->behind = !at_end;
	for (size_t i = 0; i < count; i++) {
		const struct candidate *row = search->merged[i];

		last[row->stream] = row;
		if (row->remains && row->old)
			settled[row->stream] = row;
	}
	for (enum outbox_stream stream = 0; stream < STREAM_COUNT; stream++) {
		advance(search, &cursor->after[stream], last[stream]);
		passed |= advance(search, &cursor->settled[stream], settled[stream]);
	}
	return passed;
}

void cursors_step_back(struct level *level)
{
	for (struct cursor *each = level->cursors; each < level->cursors + level->lanes; each++) {
		if (each->ahead)
			memcpy(each->after, each->settled, sizeof each->after);
		each->ahead = false;
	}
	level->ahead_until = 0;
}

void cursors_end_walk(struct level *level, bool shared)
{
	for (struct cursor *each = level->cursors; each < level->cursors + level->lanes; each++)
		each->ahead |= !each->behind || shared;
	if (!level->ahead_until && level->young_rows > FEW_YOUNG_ROWS)
		level->ahead_until =
			clock_now() + least(level->young_rows / YOUNG_ROWS_A_MS, SECOND);
	level->young_rows = 0;
	if (shared || !level->ahead_until)
		cursors_step_back(level);
}

bool cursors_must_step_back(const struct turn *turn, const struct level *level, size_t merged)
{
	for (size_t i = 0; i < merged; i++) {
		const struct candidate *row = turn->search->merged[i];

		if (level->cursors[row->lane].ahead && turn->room[row->lane] && !row->passed_over)
			return true;
	}
	return false;
}

bool cursor_is_at_page_start(const struct search *search, const struct cursor *cursor)
{
	for (enum outbox_stream stream = 0; stream < STREAM_COUNT; stream++)
		if (search->pages[stream].count &&
		    outbox_position_compare(&search->pages[stream].from, &cursor->after[stream]) !=
		            0)
			return false;
	return true;
}

size_t cursors_move(const struct turn *turn, struct level *level, size_t merged, size_t judged,
                    bool exhausted)
{
	size_t passed = 0;

	for (size_t i = 0; i < judged; i++)
		level->young_rows +=
			turn->search->merged[i]->remains && !turn->search->merged[i]->old;
	for (int lane = 0; lane < turn->lanes; lane++) {
		size_t stop = turn->stop[lane];
		size_t count = stop ? stop : judged;

		if ((turn->room[lane] || stop) &&
		    move_cursor(turn->search, &level->cursors[lane], count,
		                exhausted && (!stop || stop == merged)) &&
		    count > passed)
			passed = count;
	}
	return passed;
}

void cursors_put_off_rewind(const struct search *search, struct level *level, size_t passed,
                            int64_t row_micros)
{
	msec pass_age = clock_now() - level->began_at;

	for (size_t i = 0; i < passed; i++) {
		const struct candidate *row = search->merged[i];

		if (row->remains && row->old && row->age > pass_age)
			level->rewind_micros += row_micros;
	}
}
