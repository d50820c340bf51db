/*
 * The jobs held for one database. Jobs of one priority for one recipient stand in a line, and only
 * a line's first job can be ready; that keeps their order however many modems there are.
 */
#pragma once

#include "scheduler/job_list.h"

enum {
	QUEUE_BUCKETS = 8192
};

struct queue_lane {
	struct job_list all;
	struct job_list ready; /* to start; see `begun` */
	size_t working;
	size_t waiting;
};

struct queue {
	struct queue_lane *lanes;
	int lane_count;
	struct job_list begun; /* ready for their next part, on the SIM that they began with */
	size_t count;
	size_t bytes;
	size_t working;
	size_t fenced;
	struct job *by_key[QUEUE_BUCKETS];
	struct line *lines[QUEUE_BUCKETS];
};

/* Gives the queue the lanes of `config`, and sorts its jobs into them. Start from all zero. */
void queue_route(struct queue *queue, const struct config *config);
void queue_free(struct queue *queue);

struct job *queue_find(const struct queue *queue, const struct row_key *key);
/* Takes `job`, whose key it must not have yet. */
void queue_add(struct queue *queue, struct job *job, const struct config *config, msec now);
/* Frees `job`. */
void queue_remove(struct queue *queue, struct job *job, msec now);

/* Marks a job as JOB_WORKING. Only then may its progress change. */
void queue_take(struct queue *queue, struct job *job);
/* Gives a job the state that it now has a right to. */
void queue_put_back(struct queue *queue, struct job *job, msec now);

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
