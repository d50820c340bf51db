/*
 * The jobs held for one database. Jobs of one priority for one recipient stand in a line, and only
 * a line's first job can be ready; that keeps their order however many modems there are.
 */
#pragma once

#include "scheduler/job_list.h"
#include "scheduler/refusals.h"

enum {
	QUEUE_BUCKETS = 8192
};

/* It is never empty. Its priority is that of its jobs. */
struct line {
	struct job *first;
	struct job *last;
	struct line *same_bucket;
	msec moved_at; /* when it was made, or a job last left it */
	unsigned count;
	uint16_t wanted; /* of a flood: how many of its rows to hold */
	bool refused;
	bool flood;
	struct sms_number to;
};

/* Each lane keeps these apart, so that neither of the last two crowds out the first. */
enum standing {
	STANDING_ORDINARY,
	STANDING_FLOOD,   /* its recipient has many more rows waiting */
	STANDING_REFUSED, /* the last part to its recipient was refused */
	STANDING_COUNT
};

struct queue_lane {
	struct job_list all;
	struct job_list ready; /* to start; see `begun` */
	size_t working;
	size_t waiting;
};

struct queue {
	struct routes routes;
	struct queue_lane *lanes; /* `lane_count` for each standing; see queue_lane() */
	int lane_count;
	size_t set_apart;      /* jobs that are not ordinary */
	struct job_list begun; /* ready for their next part, on the SIM that they began with */
	size_t count;
	size_t bytes;
	size_t working;
	size_t fenced;
	struct job *by_key[QUEUE_BUCKETS];
	struct line *lines[QUEUE_BUCKETS];
};

static inline struct queue_lane *queue_lane(const struct queue *queue, int lane,
                                            enum standing standing)
{
	return &queue->lanes[(int)standing * queue->lane_count + lane];
}

/* How many standings, from the first, can have jobs just now. */
static inline enum standing queue_standings(const struct queue *queue)
{
	return queue->set_apart ? STANDING_COUNT : STANDING_ORDINARY + 1;
}

/* Gives the queue these lanes, and sorts its jobs into them. Start from all zero. */
void queue_route(struct queue *queue, struct routes routes);
void queue_free(struct queue *queue);

struct job *queue_find(const struct queue *queue, const char *key);
/* Takes `job`, whose key it must not have yet. */
void queue_add(struct queue *queue, struct job *job, msec now);
/* Frees `job`. */
void queue_remove(struct queue *queue, struct job *job, msec now);

/* Marks a job as JOB_WORKING. Only then may its progress change. */
void queue_take(struct queue *queue, struct job *job);
/* Gives a job the state that now applies to it. */
void queue_put_back(struct queue *queue, struct job *job, msec now);

/* NULL if no job is held for that recipient and priority. */
struct line *queue_line(const struct queue *queue, const struct sms_number *to, int priority);
void queue_mark_flood(struct queue *queue, struct line *line);
void queue_mark_refused(struct queue *queue, struct line *line, bool refused);
/* Takes that mark off the lines whose recipient is not among these. */
void queue_clear_refused(struct queue *queue, const struct refusals *refusals);

/* Calls `visit` for each job, which it may remove. */
void queue_each(struct queue *queue, void (*visit)(void *context, struct job *job), void *context);

/* A row that another node is sending, or may be. */
struct fence {
	struct row_key key;
	struct sms_number to;
	int priority;
	int64_t seen_at; /* in microseconds */
	bool held;       /* by another node, at the last look */
	bool in_the_way; /* set by queue_fence */
};

/* Holds back the jobs that come after one of these in their line, and frees all others. */
void queue_fence(struct queue *queue, struct fence *fences, size_t count, msec now);
