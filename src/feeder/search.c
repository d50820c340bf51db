/*
 * Finding the rows to claim, without reading the same unwanted rows again and again.
 *
 * The queue is walked one priority at a time, as two streams merged by key. Whether a row is wanted
 * depends on its route and its recipient as typed, which SQL cannot judge; so each lane has a
 * cursor that says "nothing for me before here". A backlog for a route that is down is then passed
 * once. Concurrent inserts commit out of order, so the newest rows are passed again and again. Rows
 * can still appear behind a cursor (a long transaction, a resend), so cursors are dropped after a
 * time that is in proportion to the work that they save. Until the new ones have caught up, the old
 * ones serve as a shortcut to new rows.
 *
 * A recipient with a flood of rows gets a lane of its own here, with a cursor and little room, so
 * that the lane which it came from can pass on to other people's rows.
 */
#include "feeder/search.h"

#include "database/notify.h"
#include "feeder/campaigns.h"
#include "feeder/stall_scan.h"
#include "scheduler/routes.h"

#include <string.h>

enum {
	SMALL_PAGE = 32,
	PAGES_A_TURN = 4, /* then the other tasks get theirs */
	LEVELS_REMEMBERED = 64,
	REST_FACTOR = 60,   /* passing over rows takes at most a sixtieth of the time */
	SWEEP_FACTOR = 120, /* sweeping half of that */
	IDLE_FACTOR = 10    /* and looking in vain a tenth */
};

/* A row that is older than this is not expected to have uncommitted ones before it. */
static const msec COMMIT_LAG = 2 * SECOND;
/* The least between the pages that are read only to find expired and bad rows. */
static const msec SWEEP_PAUSE = 100;

struct cursor {
	struct outbox_position after[STREAM_COUNT];
	struct outbox_position settled[STREAM_COUNT]; /* the last old row that was passed over */
	bool behind;                                  /* rows of this lane were left in the table */
};

/* The cursors of one priority: for each lane, for rows that can never be sent, for each flood. */
struct level {
	int priority;
	int lanes;
	struct cursor *cursors;
	struct cursor *shortcut; /* may be NULL */
	struct floods *floods;
	bool unclaimable; /* it has rows that were locked, or passed over */
	bool visited;
	msec began_at;
	int64_t rewind_micros;
};

struct candidate {
	struct row_claim claim;
	struct outbox_position position;
	enum outbox_stream stream;
	int lane;
	bool remains;
	bool old;
	bool stopped; /* with its campaign */
	bool passed_over;
	msec age;
	struct sms_number to;
};

struct page {
	const struct search *search;
	enum outbox_stream stream;
	struct outbox_position from;
	struct candidate rows[OUTBOX_BATCH];
	size_t count;
	size_t next;
};

struct search {
	struct task_env *env;
	const struct heartbeat *heartbeat;
	struct claimer *claimer;
	struct fencing *fencing;
	struct surveyor *surveyor;

	struct level levels[LEVELS_REMEMBERED];
	size_t level_count;
	msec next_sweep; /* for expired and bad rows, which no modem asks for */
	struct page pages[STREAM_COUNT];
	struct candidate *merged[STREAM_COUNT * OUTBOX_BATCH];
	struct found_row found_rows[STREAM_COUNT * OUTBOX_BATCH]; /* of those */
	unsigned rewinds; /* as the scheduler last counted them */
	struct stall_scan *stall_scan;
};

/* One call's work. */
struct turn {
	struct search *search;
	int sweep; /* the lane of rows that can never be sent, after the real ones */
	int lanes; /* with that one, and then those of floods */
	unsigned rewinds;
	int *room;
	bool *occupied;
	bool *closed; /* it had no room earlier in this turn, and so may have missed urgent rows */
	size_t *stop; /* for each lane with room, how many of the merged rows it has judged */
	int pages_left;
	size_t page_size;
	bool sweeping;
	int64_t sweep_micros; /* of the page at which the sweep paused */
	bool claimed;
	bool moved_on; /* past rows that later turns need not read again */
	bool backlog;
	bool cut_short;
	bool finished;
};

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
	search->stall_scan = stall_scan_new(env, heartbeat);
	return search;
}

static int flood_lane(const struct level *level, int place)
{
	return level->lanes - MOST_FLOODS + place;
}

static void free_level(struct level *level)
{
	free(level->cursors);
	free(level->shortcut);
	free(level->floods);
}

static void rewind_lane(struct level *level, int lane)
{
	level->cursors[lane] = (struct cursor){ .behind = true };
	if (level->shortcut)
		level->shortcut[lane] = level->cursors[lane];
}

static void forget(struct search *search, size_t index)
{
	free_level(&search->levels[index]);
	search->levels[index] = search->levels[--search->level_count];
}

void search_rewind(struct search *search, int lane)
{
	for (size_t i = search->level_count; i-- > 0;) {
		struct level *level = &search->levels[i];

		if (lane == NO_LANE) {
			forget(search, i);
		} else if (lane < flood_lane(level, 0)) {
			rewind_lane(level, lane);
			for (int place = 0; place < MOST_FLOODS; place++)
				if (level->floods->items[place].lane == lane)
					rewind_lane(level, flood_lane(level, place));
		}
	}
}

void search_free(struct search *search)
{
	search_rewind(search, NO_LANE);
	stall_scan_free(search->stall_scan);
	free(search);
}

/* Takes a level out of the search's memory, or makes a new one. */
static struct level recall(struct search *search, int priority, int lanes)
{
	struct cursor *shortcut = NULL;
	struct floods *floods = NULL;
	int sweep = lanes - MOST_FLOODS - 1;

	for (size_t i = 0; i < search->level_count; i++) {
		struct level level = search->levels[i];

		if (level.priority != priority)
			continue;
		search->levels[i] = search->levels[--search->level_count];
		if (clock_micros() < level.rewind_micros)
			return level;
		free(level.shortcut);
		shortcut = level.cursors;
		floods = level.floods;
		break;
	}
	struct level fresh = { priority,
		               lanes,
		               memory_new((size_t)lanes, sizeof(struct cursor)),
		               shortcut,
		               floods ? floods : memory_new(1, sizeof *floods),
		               .began_at = clock_now(),
		               .rewind_micros = clock_micros() + SECOND * 1000 };

	/* The sweep is slow, and finishes its own pass. */
	if (shortcut && shortcut[sweep].behind)
		fresh.cursors[sweep] = shortcut[sweep];
	return fresh;
}

static void read_candidate(void *context, const struct outbox_row *row)
{
	struct page *page = context;
	const struct config *config = page->search->env->config;
	msec age = row->timeless ? NEVER : llabs(row->now - row->due_at);
	struct judgement judgement;

	job_judge_row(row, config, page->search->heartbeat->known_routes, &judgement);
	if (row->campaign_state == CAMPAIGN_CANCELLED)
		campaigns_note_uncancelled(page->search->env, row->campaign);
	page->rows[page->count++] =
		(struct candidate){ row->claim,
		                    row->position,
		                    page->stream,
		                    judgement.status == ROW_SENDING ? judgement.lane
		                                                    : routes_lane_count(config),
		                    true,
		                    age > COMMIT_LAG,
		                    .stopped = judgement.status == ROW_QUEUED,
		                    .age = age,
		                    .to = judgement.to };
}

static bool read_page(const struct turn *turn, const struct level *level, struct page *page,
                      struct task_error *error)
{
	bool found = false;

	for (int lane = 0; lane < turn->lanes; lane++) {
		const struct outbox_position *after = &level->cursors[lane].after[page->stream];

		if (turn->room[lane] && (!found || outbox_position_compare(after, &page->from) < 0))
			page->from = *after;
		found |= turn->room[lane] > 0;
	}
	return task_check(turn->search->env,
	                  outbox_scan(&turn->search->env->outbox, level->priority, page->stream,
	                              &page->from, turn->page_size,
	                              (struct outbox_reader){ read_candidate, page }),
	                  error);
}

/* Stops where a full page ends, since its stream may go on with lower keys than the other's. */
static size_t merge(struct search *search, size_t page_size, bool *exhausted)
{
	size_t count = 0;

	for (;;) {
		struct page *lowest = NULL;

		for (struct page *page = search->pages; page < search->pages + STREAM_COUNT;
		     page++) {
			if (page->next == page_size) {
				*exhausted = false;
				return count;
			}
			if (page->next < page->count &&
			    (!lowest || row_key_compare(&page->rows[page->next].claim.key,
			                                &lowest->rows[lowest->next].claim.key) < 0))
				lowest = page;
		}
		*exhausted = !lowest;
		if (!lowest)
			return count;
		search->merged[count++] = &lowest->rows[lowest->next++];
	}
}

/* Its flood's lane if it has one, else the one that it is in. */
static int lane_of(const struct turn *turn, const struct level *level, const struct candidate *row)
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
	level->cursors[flood_lane(level, place)] = cursor;
	if (level->shortcut)
		level->shortcut[flood_lane(level, place)] =
			is_before(&level->shortcut[row->lane], &cursor) ? level->shortcut[row->lane]
									: cursor;
	return place;
}

/* A flood is over once its cursor has room to spare, and its real lane can go on from there. */
static void end_floods(const struct turn *turn, struct level *level)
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

/* Finds the floods among the rows that a real lane would take, and moves their rows to them. */
static void find_floods(struct turn *turn, struct level *level, size_t merged)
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
		search->merged[i]->lane = lane_of(turn, level, search->merged[i]);
}

/* Asks the scheduler about the rows that there is room for. False if the turn must end. */
static bool assess_rows(struct turn *turn, struct level *level, size_t merged)
{
	struct search *search = turn->search;
	size_t longest_line = 0;

	for (size_t i = 0; i < merged; i++) {
		struct candidate *row = search->merged[i];
		int lane = lane_of(turn, level, row);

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
		find_floods(turn, level, merged);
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

/*
 * A lane that has seen all there is steps back, so that a late commit is not left behind it. Among
 * other nodes every lane does, since a row that they held just now may have been given back.
 */
static void step_back(struct level *level, bool shared)
{
	for (struct cursor *each = level->cursors; each < level->cursors + level->lanes; each++)
		if (!each->behind || shared)
			memcpy(each->after, each->settled, sizeof each->after);
}

static bool began_at(const struct search *search, const struct cursor *cursor)
{
	for (enum outbox_stream stream = 0; stream < STREAM_COUNT; stream++)
		if (search->pages[stream].count &&
		    outbox_position_compare(&search->pages[stream].from, &cursor->after[stream]) !=
		            0)
			return false;
	return true;
}

/* Gives how many of the merged rows some cursor has newly passed. */
static size_t move_cursors(const struct turn *turn, struct level *level, size_t merged,
                           size_t judged, bool exhausted)
{
	size_t passed = 0;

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

/* Only rows that were there when the pass began count, or a steady backlog would never end it. */
static void put_off_rewind(const struct search *search, struct level *level, size_t passed,
                           int64_t row_micros)
{
	msec pass_age = clock_now() - level->began_at;

	for (size_t i = 0; i < passed; i++) {
		const struct candidate *row = search->merged[i];

		if (row->remains && row->old && row->age > pass_age)
			level->rewind_micros += row_micros;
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
		if (!read_page(turn, level, page, error))
			return false;
	}
	size_t merged = merge(search, turn->page_size, exhausted);
	int64_t reading = clock_micros() - began;

	if (!assess_rows(turn, level, merged)) {
		*exhausted = false;
		turn->pages_left = 1; /* this one */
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
	if (!got && !*exhausted && began_at(search, &level->cursors[turn->sweep])) {
		turn->sweeping = false;
		turn->sweep_micros = reading;
	}
	size_t passed = move_cursors(turn, level, merged, choice.judged, *exhausted);
	if (passed)
		put_off_rewind(search, level, passed, REST_FACTOR * reading / (int64_t)merged);
	if (got == choice.count)
		end_floods(turn, level);
	/* Rows that another node took first leave room that the next page may fill. */
	*exhausted &= got == choice.count;
	level->unclaimable |= got < choice.count;
	turn->claimed |= got > 0;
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

static bool is_worth_remembering(const struct level *level, bool exhausted)
{
	bool worth = !exhausted || level->unclaimable || level->floods->count;

	for (int lane = 0; lane < level->lanes; lane++)
		worth |= level->cursors[lane].behind;
	return worth;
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
		step_back(level, turn->search->heartbeat->shared);
	turn->cut_short |= !turn->pages_left;
	return claimed;
}

static bool claim_level(struct turn *turn, int priority, bool *exhausted, struct task_error *error)
{
	struct search *search = turn->search;
	struct level level = recall(search, priority, turn->lanes);
	bool claimed = walk(turn, &level, exhausted, error);
	bool worth = is_worth_remembering(&level, *exhausted);

	if (*exhausted) {
		free(level.shortcut);
		level.shortcut = NULL;
	} else if (claimed && level.shortcut && !turn->pages_left) {
		turn->pages_left = PAGES_A_TURN;
		claimed = walk(turn,
		               &(struct level){ priority, level.lanes, level.shortcut,
		                                level.cursors, .floods = level.floods },
		               exhausted, error);
	}
	level.visited = true;
	turn->backlog |= worth;
	if (worth && search->level_count == LEVELS_REMEMBERED && !*exhausted)
		forget(search, 0);
	if (worth && search->level_count < LEVELS_REMEMBERED)
		search->levels[search->level_count++] = level;
	else
		free_level(&level);
	return claimed;
}

static bool claim_levels(struct turn *turn, struct task_error *error)
{
	int64_t priority = NEVER;
	int64_t asking = 0;
	int tried = 0;

	for (bool exhausted = true; exhausted; tried++) {
		int64_t began = clock_micros();

		if (!task_check(turn->search->env,
		                outbox_next_priority(&turn->search->env->outbox, &priority), error))
			return false;
		asking += clock_micros() - began;
		turn->finished = priority == -NEVER;
		if (turn->finished)
			break;
		if (!claim_level(turn, (int)priority, &exhausted, error))
			return false;
	}
	surveyor_note_search(turn->search->surveyor, tried, asking);
	return true;
}

/* After a whole walk, a level that was not met has no rows left. */
static void forget_unvisited(struct search *search, bool finished)
{
	for (size_t i = search->level_count; i-- > 0;) {
		bool visited = search->levels[i].visited;

		search->levels[i].visited = false;
		if (finished && !visited)
			forget(search, i);
	}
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
		             .sweeping = sweep_due };
	int64_t began = clock_micros();

	/* A modem that frees up during this turn must be able to ask for the next. */
	source_note_backlog(search->env->source, true);
	bool claimed = claim_levels(&turn, error) && fences_review(search->fencing, error);
	msec rest = IDLE_FACTOR * (clock_micros() - began) / 1000;

	source_note_backlog(search->env->source, turn.backlog);
	forget_unvisited(search, turn.finished);
	if (turn.rewinds != search->rewinds)
		search_rewind(search, NO_LANE);
	search->rewinds = turn.rewinds;
	if (turn.claimed)
		notify_note_found(search->env->notifier);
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
	else if (!turn.claimed && !turn.moved_on && rest > search->env->settings->poll_interval)
		search->env->not_before[TASK_CLAIM] = clock_now() + least(rest, 10 * SECOND);
	free(turn.room);
	free(turn.occupied);
	free(turn.closed);
	free(turn.stop);
	return claimed && stall_scan_step(search->stall_scan, turn.backlog, error);
}
