/* A turn of the search: from the highest priority down, it claims what there is room for. */
#include "feeder/search/internal.h"

#include "database/notify.h"
#include "feeder/stall_scan.h"
#include "scheduler/routes.h"

#include <string.h>

/* The least between the pages that are read only to find expired and bad rows. */
static const msec SWEEP_PAUSE = 100;
static const msec SLOW_TURN = 10;
static const msec LONGEST_REST = 10 * SECOND;

struct search *search_new(struct task_env *env, const struct heartbeat *heartbeat,
                          struct claimer *claimer, struct fencing *fencing,
                          struct surveyor *surveyor)
{
	struct search *search = memory_new(1, sizeof *search);

	search->env = env;
	search->heartbeat = heartbeat;
	search->claimer = claimer;
	search->fencing = fencing;
	search->surveyor = surveyor;
	search->priorities = (struct priority_list){ .env = env, .surveyor = surveyor };
	search->stall_scan = stall_scan_new(env, heartbeat);
	return search;
}

void search_rewind(struct search *search, int lane)
{
	search->rewound = true;
	for (size_t i = search->level_count; i-- > 0;) {
		struct level *level = &search->levels[i];

		if (lane == NO_LANE) {
			level_forget(search, i);
		} else if (lane < flood_lane(level, 0)) {
			level_rewind_lane(level, lane);
			for (int place = 0; place < MOST_FLOODS; place++)
				if (level->floods->items[place].lane == lane)
					level_rewind_lane(level, flood_lane(level, place));
		}
	}
}

void search_note_changed(struct search *search, const struct row_key *keys, size_t count)
{
	for (size_t i = 0; search->priorities.kept && i < count; i++)
		watched_keys_add(&search->priorities.watched, &keys[i]);
}

void search_free(struct search *search)
{
	search_rewind(search, NO_LANE);
	priorities_clear(&search->priorities);
	free(search->priorities.items);
	stall_scan_free(search->stall_scan);
	free(search);
}

/* Asks the scheduler about the rows that there is room for. False if the turn must end. */
static bool assess_rows(struct turn *turn, struct level *level, size_t merged)
{
	struct search *search = turn->search;
	size_t longest_line = 0;

	for (size_t i = 0; i < merged; i++) {
		struct candidate *row = search->merged[i];
		int lane = candidate_lane(turn, level, row);

		search->found_rows[i] =
			(struct found_row){ &row->claim.key, &row->to,
			                    lane != turn->sweep && turn->room[lane] ? row->lane
			                                                            : NO_LANE,
			                    .old = row->old };
		row->lane = lane;
	}
	if (!source_assess(turn->search->env->source, turn->search->env->config, level->priority,
	                   search->found_rows, merged, &turn->rewinds) ||
	    turn->rewinds != search->rewinds)
		return false;
	for (size_t i = 0; i < merged; i++) {
		const struct found_row *seen = &search->found_rows[i];

		/* One that is held was put back while we still hold it: it is let go within a
		 * second. */
		search->merged[i]->passed_over = search->merged[i]->stopped || seen->held ||
		                                 seen->refused || seen->left_to_others;
		longest_line = (size_t)greatest((int64_t)longest_line, (int64_t)seen->in_line);
	}
	if (merged + longest_line >= FLOOD_ROWS)
		flood_lanes_begin(turn, level, merged);
	return true;
}

struct choice {
	struct row_claim rows[OUTBOX_BATCH];
	struct candidate *candidates[OUTBOX_BATCH];
	bool got[OUTBOX_BATCH];
	size_t count;
	size_t judged;
};

static void choose(struct turn *turn, struct level *level, size_t merged, struct choice *choice)
{
	int unsendable = turn->sweep;

	for (; choice->judged < merged && choice->count < OUTBOX_BATCH; choice->judged++) {
		struct candidate *row = turn->search->merged[choice->judged];

		if (row->lane != unsendable && !turn->room[row->lane]) {
			level->cursors[row->lane].behind = true;
			continue;
		}
		if (row->passed_over) {
			level->unclaimable = true;
			continue;
		}
		if (row->lane != unsendable)
			fences_note(turn->search->fencing,
			            (struct fence){ row->claim.key, row->to,
			                            .priority = level->priority });
		choice->candidates[choice->count] = row;
		choice->rows[choice->count++] = row->claim;
		/* Retries are held apart, and leave a real lane its room for other rows. */
		if (row->lane < unsendable && turn->search->found_rows[choice->judged].suspect)
			continue;
		if (row->lane != unsendable && --turn->room[row->lane] == 0)
			turn->stop[row->lane] = choice->judged + 1;
	}
}

static bool claim_from_page(struct turn *turn, struct level *level, bool *exhausted,
                            struct task_error *error)
{
	struct search *search = turn->search;
	struct choice choice = { .count = 0 };
	int64_t began = clock_micros();
	size_t got = 0;

	for (enum outbox_stream stream = 0; stream < STREAM_COUNT; stream++) {
		struct page *page = &search->pages[stream];

		page->search = turn->search;
		page->stream = stream;
		page->count = page->next = 0;
		if (!page_read(turn, level, page, error))
			return false;
	}
	size_t merged = pages_merge(search, turn->page_size, exhausted);
	int64_t reading = clock_micros() - began;

	if (!assess_rows(turn, level, merged)) {
		*exhausted = false;
		turn->pages_left = 1; /* this one */
		return true;
	}
	if (cursors_must_step_back(turn, level, merged)) {
		cursors_step_back(level);
		*exhausted = false;
		return true;
	}
	memset(turn->stop, 0, (size_t)turn->lanes * sizeof *turn->stop);
	choose(turn, level, merged, &choice);
	*exhausted &= choice.judged == merged;
	if (!claim_rows(turn->search->claimer, choice.rows, choice.count, choice.got, error))
		return false;
	for (size_t i = 0; i < choice.count; i++) {
		choice.candidates[i]->remains = !choice.got[i];
		got += choice.got[i];
		if (!choice.got[i])
			stall_scan_note_locked(search->stall_scan, &choice.rows[i].key);
	}
	if (!got && !*exhausted && cursor_is_at_page_start(search, &level->cursors[turn->sweep])) {
		turn->sweeping = false;
		turn->sweep_micros = reading;
	}
	size_t passed = cursors_move(turn, level, merged, choice.judged, *exhausted);
	if (passed)
		cursors_put_off_rewind(search, level, passed,
		                       REST_FACTOR * reading / (int64_t)merged);
	if (got == choice.count)
		flood_lanes_end(turn, level);
	/* Rows that another node took first leave room that the next page may fill. */
	*exhausted &= got == choice.count;
	level->unclaimable |= got < choice.count;
	turn->claimed += got;
	turn->moved_on |= passed > 0;
	return true;
}

/* False if no lane wants rows of this priority, and so none wants a lower one. */
static bool find_room(struct turn *turn, const struct level *level)
{
	int sweep = turn->sweep;
	int most = 0;

	source_room(turn->search->env->source, turn->search->env->config, level->priority,
	            turn->room, turn->occupied);
	turn->room[sweep] = !turn->sweeping ? 0 : level->cursors[sweep].behind ? OUTBOX_BATCH : 1;
	memset(turn->room + sweep + 1, 0, MOST_FLOODS * sizeof *turn->room);
	if (level->floods->count)
		source_flood_room(turn->search->env->source, turn->search->env->config,
		                  level->priority, level->floods, turn->room + sweep + 1);
	for (int place = 0; level->floods->count && place < MOST_FLOODS; place++)
		most = (int)greatest(most, turn->room[flood_lane(level, place)]);
	for (int lane = 0; lane <= sweep; lane++) {
		turn->closed[lane] |= !turn->room[lane];
		/* An occupied lane's rows, if it has any, would only wait behind others. */
		if (turn->closed[lane] || (turn->occupied[lane] && !level->cursors[lane].behind))
			turn->room[lane] = 0;
		most = (int)greatest(most, turn->room[lane]);
	}
	if (most >= SMALL_PAGE)
		turn->page_size = OUTBOX_BATCH;
	return most > 0;
}

/* `*exhausted` says that no lane with room has anything left at this priority. */
static bool walk(struct turn *turn, struct level *level, bool *exhausted, struct task_error *error)
{
	bool claimed = true;

	*exhausted = false;
	turn->page_size = SMALL_PAGE;
	while (claimed && !*exhausted && turn->pages_left > 0 && find_room(turn, level)) {
		size_t page_size = turn->page_size;

		claimed = claim_from_page(turn, level, exhausted, error);
		turn->pages_left -= !*exhausted;
		if (page_size == SMALL_PAGE && turn->pages_left < PAGES_A_TURN - 1)
			turn->page_size = OUTBOX_BATCH;
	}
	if (*exhausted || (turn->search->heartbeat->shared && turn->pages_left))
		cursors_end_walk(level, turn->search->heartbeat->shared);
	turn->cut_short |= !turn->pages_left;
	return claimed;
}

/* Notes what a later turn must know to skip this priority. */
static void note_reading(const struct turn *turn, const struct level *level, bool exhausted,
                         struct listed_priority *listed)
{
	listed->unread = !exhausted || level->ahead_until || level->floods->count;
	listed->backlog = level_is_worth_remembering(level, exhausted);
	if (!listed->left)
		listed->left = memory_new((size_t)turn->sweep + 1, sizeof *listed->left);
	for (int lane = 0; lane <= turn->sweep; lane++)
		listed->left[lane] = level->cursors[lane].behind;
}

static bool claim_level(struct turn *turn, struct listed_priority *listed, bool *exhausted,
                        struct task_error *error)
{
	struct search *search = turn->search;
	struct level level = level_recall(search, listed->priority, turn->lanes);

	/* A new level does not know this, and an occupied lane would then skip it. */
	for (int lane = 0; listed->left && lane < turn->sweep; lane++)
		level.cursors[lane].behind |= listed->left[lane];

	bool claimed = walk(turn, &level, exhausted, error);

	note_reading(turn, &level, claimed && *exhausted, listed);
	if (*exhausted) {
		free(level.shortcut);
		level.shortcut = NULL;
	} else if (claimed && level.shortcut && !turn->pages_left) {
		turn->pages_left = PAGES_A_TURN;
		claimed = walk(turn,
		               &(struct level){ level.priority, level.lanes, level.shortcut,
		                                level.cursors, .floods = level.floods },
		               exhausted, error);
	}
	level.visited = true;
	if (listed->backlog && search->level_count == LEVELS_REMEMBERED && !*exhausted)
		level_forget(search, 0);
	if (listed->backlog && search->level_count < LEVELS_REMEMBERED)
		search->levels[search->level_count++] = level;
	else
		level_free(&level);
	return claimed;
}

static bool has_rows_for_open_lane(const struct turn *turn, const struct listed_priority *listed)
{
	for (int lane = 0; lane < turn->sweep; lane++)
		if (listed->left[lane] && !turn->closed[lane])
			return true;
	return false;
}

static bool is_wanted(struct turn *turn, const struct listed_priority *listed)
{
	const struct task_env *env = turn->search->env;

	if (listed->unread || (turn->sweeping && listed->left[turn->sweep]))
		return true;
	if (!has_rows_for_open_lane(turn, listed))
		return false;
	source_room(env->source, env->config, listed->priority, turn->room, turn->occupied);
	for (int lane = 0; lane < turn->sweep; lane++)
		turn->closed[lane] |= !turn->room[lane];
	return has_rows_for_open_lane(turn, listed);
}

/* `*exhausted` as for walk. */
static bool read_priority(struct turn *turn, struct listed_priority *listed, bool *exhausted,
                          struct task_error *error)
{
	int64_t began = clock_micros();
	size_t claimed = turn->claimed;
	bool was_unread = listed->unread;

	if (!claim_level(turn, listed, exhausted, error))
		return false;
	/* A new row can get the key of one that was just sent and deleted, and not look new. */
	listed->unread |= turn->claimed > claimed;
	if (listed->rechecked && *exhausted && turn->claimed == claimed)
		turn->search->priorities.recheck_micros += clock_micros() - began;
	listed->rechecked = false;
	turn->priorities_read += was_unread && (!listed->unread || turn->claimed > claimed);
	return true;
}

/* Only a kept list lets the next turn go on from here. */
static bool must_pause(const struct turn *turn)
{
	return turn->priorities_read > FEW_PRIORITIES ||
	       (turn->priorities_read && turn->search->priorities.kept &&
	        deadline_passed(turn->pause_at));
}

static bool claim_levels(struct turn *turn, struct task_error *error)
{
	struct priority_list *list = &turn->search->priorities;
	size_t place = 0;

	if (turn->search->rewound)
		priorities_clear(list);
	turn->search->rewound = false;
	if (!priorities_begin_turn(list, error))
		return false;
	for (bool exhausted = true; exhausted && !must_pause(turn);) {
		if (!priorities_reach(list, place, error))
			return false;
		turn->finished = place == list->count;
		if (turn->finished)
			break;
		struct listed_priority *listed = &list->items[place];

		if (is_wanted(turn, listed) && !read_priority(turn, listed, &exhausted, error))
			return false;
		turn->backlog |= listed->backlog;
		if (listed->backlog || listed->unread)
			place++;
		else
			priorities_remove(list, place);
	}
	turn->cut_short |= !turn->finished && must_pause(turn);
	surveyor_note_search(turn->search->surveyor, list->asked + list->rechecks,
	                     list->asking_micros);
	return true;
}

/* One slow turn may be chance, so this is the shorter of the last two that found nothing. */
static msec time_in_vain(const struct turn *turn, int64_t micros)
{
	int64_t before = turn->search->vain_micros;

	if (turn->claimed || turn->moved_on || turn->cut_short)
		return 0;
	turn->search->vain_micros = micros;
	return least(micros, before) / 1000;
}

/*
 * Decides whether the next turn makes the list of priorities anew. A new row with a text key need
 * not be among the newest, so there the list is kept only if that cannot be afforded.
 */
static void plan_next_turn(const struct turn *turn, int64_t micros)
{
	struct task_env *env = turn->search->env;
	struct priority_list *list = &turn->search->priorities;
	msec in_vain = list->kept ? 0 : time_in_vain(turn, micros);
	bool round_ended = priorities_end_turn(list);
	bool slow = greatest(in_vain, list->earlier_micros / 1000) >= SLOW_TURN;
	bool text_keys = env->session.layout->view.text_keys;
	bool costly = text_keys ? slow && env->outbox.ranges->count > 1
	                        : slow || turn->backlog || env->outbox.ranges->count > 1;

	if (turn->priorities_read > FEW_PRIORITIES || list->count > FEW_PRIORITIES)
		priorities_keep(list, true);
	else if (turn->claimed >= SMALL_PAGE)
		priorities_keep(list, false);
	else if (list->kept ? round_ended && turn->finished : turn->finished && !turn->claimed)
		priorities_keep(list, costly);
	if (slow && !list->kept)
		env->not_before[TASK_CLAIM] =
			clock_now() + least(IDLE_FACTOR * in_vain, LONGEST_REST);
}

bool search_and_claim(struct search *search, struct task_error *error)
{
	int sweep = routes_lane_count(search->env->config);
	size_t lanes = (size_t)sweep + 1 + MOST_FLOODS;
	bool sweep_due = clock_now() >= search->next_sweep;
	struct turn turn = { search,
		             sweep,
		             (int)lanes,
		             search->rewinds,
		             memory_new(lanes, sizeof *turn.room),
		             memory_new(lanes, sizeof *turn.occupied),
		             memory_new(lanes, sizeof *turn.closed),
		             memory_new(lanes, sizeof *turn.stop),
		             .pages_left = PAGES_A_TURN,
		             .pause_at = deadline_after(SLOW_TURN),
		             .sweeping = sweep_due };
	int64_t began = clock_micros();

	/* A modem that frees up during this turn must be able to ask for the next. */
	source_note_backlog(search->env->source, true);
	bool claimed = claim_levels(&turn, error) && fences_review(search->fencing, error);

	turn.backlog |= turn.cut_short;
	source_note_backlog(search->env->source, turn.backlog);
	levels_forget_unvisited(search, turn.finished && !search->priorities.kept);
	plan_next_turn(&turn, clock_micros() - began);
	if (turn.rewinds != search->rewinds)
		search_rewind(search, NO_LANE);
	search->rewinds = turn.rewinds;
	if (turn.claimed)
		notify_note_found(search->env->notifier, turn.backlog);
	if (sweep_due && !turn.sweeping) {
		msec pause = greatest(SWEEP_PAUSE,
		                      least(SWEEP_FACTOR * turn.sweep_micros / 1000, SECOND));

		search->next_sweep = clock_now() + pause;
		task_schedule(search->env, TASK_CLAIM, pause);
	} else if (sweep_due && !turn.cut_short) {
		search->next_sweep = clock_now() + SECOND;
	}
	if (turn.cut_short)
		task_schedule(search->env, TASK_CLAIM, 0);
	free(turn.room);
	free(turn.occupied);
	free(turn.closed);
	free(turn.stop);
	return claimed && stall_scan_step(search->stall_scan, turn.backlog, error);
}
