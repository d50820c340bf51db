/*
 * Finding the rows to claim, without reading the same unwanted rows again and again.
 *
 * The queue is walked one priority at a time, as two streams merged by key. Whether a row is wanted
 * depends on its route and its recipient as typed, which SQL cannot judge; so each lane has a
 * cursor that says "nothing for me before here". A backlog for a route that is down is then passed
 * once. Concurrent inserts commit out of order, so the newest rows are passed again and again. If
 * they are many, that waits a moment, or until a row turns up that might overtake a late one. Rows
 * can still appear behind a cursor (a long transaction, a resend), so cursors are dropped after a
 * time that is in proportion to the work that they save. Until the new ones have caught up, the old
 * ones serve as a shortcut to new rows.
 *
 * A recipient with a flood of rows gets a lane of its own here, with a cursor and little room, so
 * that the lane which it came from can pass on to other people's rows.
 *
 * priorities.h says which priorities a turn reads at all.
 */
#pragma once

#include "feeder/search.h"
#include "feeder/search/priorities.h"

enum {
	SMALL_PAGE = 32,
	PAGES_A_TURN = 4, /* then the other tasks get theirs */
	LEVELS_REMEMBERED = 64,
	REST_FACTOR = 80,   /* passing over rows takes at most an eightieth of the time */
	SWEEP_FACTOR = 160, /* sweeping half of that */
	IDLE_FACTOR = 20    /* and slow turns that find nothing a twentieth */
};

struct cursor {
	struct outbox_position after[STREAM_COUNT];
	struct outbox_position settled[STREAM_COUNT]; /* the last old row that was passed over */
	bool behind;                                  /* rows of this lane were left in the table */
	bool ahead;                                   /* it has yet to step back to `settled` */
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
	int64_t young_rows; /* passed over since the last walk ended */
	msec ahead_until;   /* 0 if no cursor is ahead */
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

	struct priority_list priorities;
	bool rewound;        /* since the last turn began */
	int64_t vain_micros; /* the length of the last turn that found nothing */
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
	int priorities_read; /* to their end; after FEW_PRIORITIES the other tasks get their turn */
	struct deadline pause_at;
	size_t page_size;
	bool sweeping;
	int64_t sweep_micros; /* of the page at which the sweep paused */
	size_t claimed;
	bool moved_on; /* past rows that later turns need not read again */
	bool backlog;
	bool cut_short;
	bool finished;
};

/* levels.c */
int flood_lane(const struct level *level, int place);
void level_free(struct level *level);
void level_rewind_lane(struct level *level, int lane);
void level_forget(struct search *search, size_t index);
/* Takes a level out of the search's memory, or makes a new one. */
struct level level_recall(struct search *search, int priority, int lanes);
bool level_is_worth_remembering(const struct level *level, bool exhausted);
/* After a whole walk, a level that was not met has no rows left. */
void levels_forget_unvisited(struct search *search, bool finished);

/* pages.c */
bool page_read(const struct turn *turn, const struct level *level, struct page *page,
               struct task_error *error);
/* Stops where a full page ends, since its stream may go on with lower keys than the other's. */
size_t pages_merge(struct search *search, size_t page_size, bool *exhausted);

/* floods.c */
/* Its flood's lane if it has one, else the one that it is in. */
int candidate_lane(const struct turn *turn, const struct level *level, const struct candidate *row);
/* A flood is over once its cursor has room to spare, and its real lane can go on from there. */
void flood_lanes_end(const struct turn *turn, struct level *level);
/* Finds the floods among the rows that a real lane would take, and moves their rows to them. */
void flood_lanes_begin(struct turn *turn, struct level *level, size_t merged);

/* cursors.c */
/*
 * A lane that has seen all there is steps back, so that a late commit is not left behind it. Among
 * other nodes every lane does, since a row that they held just now may have been given back.
 */
void cursors_end_walk(struct level *level, bool shared);
/* For those that put it off, because there were many young rows to pass again. */
void cursors_step_back(struct level *level);
/* True if a lane wants one of the merged rows, and has yet to step back. */
bool cursors_must_step_back(const struct turn *turn, const struct level *level, size_t merged);
bool cursor_is_at_page_start(const struct search *search, const struct cursor *cursor);
/* Gives how many of the merged rows some cursor has newly passed. */
size_t cursors_move(const struct turn *turn, struct level *level, size_t merged, size_t judged,
                    bool exhausted);
/* Only rows that were there when the pass began count, or a steady backlog would never end it. */
void cursors_put_off_rewind(const struct search *search, struct level *level, size_t passed,
                            int64_t row_micros);
