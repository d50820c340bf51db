/* The lanes of recipients who have a flood of rows. */
#include "feeder/search/internal.h"

#include <string.h>

int candidate_lane(const struct turn *turn, const struct level *level, const struct candidate *row)
{
	int place = row->lane < turn->sweep ? floods_find(level->floods, row->lane, &row->to)
	                                    : NO_FLOOD;

	return place == NO_FLOOD ? row->lane : flood_lane(level, place);
}

static bool is_before(const struct cursor *cursor, const struct cursor *other)
{
	for (enum outbox_stream stream = 0; stream < STREAM_COUNT; stream++)
		if (outbox_position_compare(&cursor->after[stream], &other->after[stream]) < 0)
			return true;
	return false;
}

/* Its rows before this page are claimed, or lie behind its real lane's cursors anyway. */
static int begin_flood(struct turn *turn, struct level *level, const struct candidate *row)
{
	const struct search *search = turn->search;
	int place = floods_add(level->floods, row->lane, &row->to);
	struct cursor cursor = { .behind = true };

	if (place == NO_FLOOD)
		return NO_FLOOD;
	for (enum outbox_stream stream = 0; stream < STREAM_COUNT; stream++)
		cursor.after[stream] = cursor.settled[stream] = search->pages[stream].from;
	cursor.ahead = level->cursors[row->lane].ahead;
	if (cursor.ahead)
		memcpy(cursor.settled, level->cursors[row->lane].settled, sizeof cursor.settled);
	level->cursors[flood_lane(level, place)] = cursor;
	if (level->shortcut)
		level->shortcut[flood_lane(level, place)] =
			is_before(&level->shortcut[row->lane], &cursor) ? level->shortcut[row->lane]
									: cursor;
	return place;
}

void flood_lanes_end(const struct turn *turn, struct level *level)
{
	for (int place = 0; level->floods->count && place < MOST_FLOODS; place++) {
		const struct flood *flood = &level->floods->items[place];
		const struct cursor *cursor = &level->cursors[flood_lane(level, place)];

		if (!flood->active || !turn->room[flood_lane(level, place)])
			continue;
		if (!cursor->behind ||
		    (!is_before(cursor, &level->cursors[flood->lane]) &&
		     !(level->shortcut && is_before(cursor, &level->shortcut[flood->lane]))))
			floods_remove(level->floods, place);
	}
}

void flood_lanes_begin(struct turn *turn, struct level *level, size_t merged)
{
	struct search *search = turn->search;
	struct recipient_counts counts = { 0 };
	int room[MOST_FLOODS];
	bool begun[MOST_FLOODS] = { false };
	int before = level->floods->count;

	for (size_t i = 0; i < merged; i++) {
		const struct candidate *row = search->merged[i];

		if (row->lane < turn->sweep && turn->room[row->lane] && !row->passed_over &&
		    ++*recipient_count(&counts, &row->to) + search->found_rows[i].in_line >=
		            FLOOD_ROWS &&
		    floods_find(level->floods, row->lane, &row->to) == NO_FLOOD) {
			int place = begin_flood(turn, level, row);

			if (place != NO_FLOOD)
				begun[place] = true;
		}
	}
	if (level->floods->count == before)
		return;
	source_flood_room(turn->search->env->source, turn->search->env->config, level->priority,
	                  level->floods, room);
	for (int place = 0; place < MOST_FLOODS; place++)
		if (begun[place])
			turn->room[flood_lane(level, place)] = room[place];
	for (size_t i = 0; i < merged; i++)
		search->merged[i]->lane = candidate_lane(turn, level, search->merged[i]);
}
