/*
 * A database has one shared commit under way at a time, and the next takes all that came meanwhile.
 * So a request that is alone waits for nobody. If a shared transaction is rolled back, each of its
 * requests is tried again by itself.
 */
#include "gateway/group_commit.h"

#include "base/thread.h"
#include "base/thread_pool.h"
#include "database/layout_traits.h"
#include "store/quota.h"

#include <string.h>

enum {
	LARGEST_MEMBER = 50, /* in messages */
	LARGEST_GROUP = 200
};

/* A commit that takes longer may be waiting for a lock, so another begins beside it. */
static const msec PATIENCE = 250;
/* While one commit follows another, the feeder is woken this often, and after the last. */
static const msec WAKE_INTERVAL = 10;

struct group {
	struct commit_request *members[LARGEST_GROUP];
	size_t count;
	size_t messages;
	char database[NAME_SIZE]; /* "" if it holds up no others */
	struct group *next;
};

struct committer {
	struct gateway *gateway;
	struct thread_pool *threads;
	pthread_mutex_t lock;
	pthread_cond_t request_due;
	struct commit_request *line; /* oldest first */
	struct group *under_way;
	int free_threads; /* at least one while the line has a request */
};

struct committer *committer_new(struct gateway *gateway)
{
	struct committer *committer = memory_new(1, sizeof *committer);

	committer->gateway = gateway;
	committer->threads = thread_pool_new("commit");
	pthread_mutex_init(&committer->lock, NULL);
	condition_init(&committer->request_due);
	return committer;
}

void committer_free(struct committer *committer)
{
	pthread_mutex_lock(&committer->lock);
	pthread_cond_broadcast(&committer->request_due);
	pthread_mutex_unlock(&committer->lock);
	thread_pool_free(committer->threads);
	pthread_cond_destroy(&committer->request_due);
	pthread_mutex_destroy(&committer->lock);
	free(committer);
}

static bool same_limits(const struct quota *a, const struct quota *b)
{
	if (!a || !b)
		return a == b;
	return text_equal(a->account, b->account) && text_equal(a->today.text, b->today.text) &&
	       memcmp(&a->limits, &b->limits, sizeof a->limits) == 0 &&
	       memcmp(&a->elsewhere, &b->elsewhere, sizeof a->elsewhere) == 0;
}

static bool fits_into(const struct group *group, const struct commit_request *request)
{
	return !request->alone && text_equal(request->database->name, group->database) &&
	       same_limits(request->queueing->quota, group->members[0]->queueing->quota) &&
	       group->messages + request->queueing->count <= LARGEST_GROUP;
}

static void gather(struct committer *committer, struct commit_request *first, struct group *group)
{
	*group = (struct group){ { first }, .next = committer->under_way };
	if (!first->alone)
		TEXT_COPY(group->database, first->database->name);
	committer->under_way = group;
	for (struct commit_request **link = &committer->line; *link;) {
		struct commit_request *request = *link;

		if (request != first && !(group->count && fits_into(group, request))) {
			link = &request->next;
			continue;
		}
		*link = request->next;
		group->members[group->count++] = request;
		group->messages += request->queueing->count;
	}
}

static struct queueing join_messages(const struct group *group)
{
	struct new_message *messages = memory_new(group->messages, sizeof *messages);
	struct queueing all = { messages, .quota = group->members[0]->queueing->quota,
		                .keys = memory_new(group->messages, sizeof *all.keys),
		                .repeats = memory_new(group->messages, sizeof *all.repeats) };

	for (size_t i = 0; i < group->count; i++) {
		const struct queueing *own = group->members[i]->queueing;

		memcpy(messages + all.count, own->messages, own->count * sizeof *messages);
		all.count += own->count;
		if (own->rows && !all.rows)
			all.rows = json_object();
	}
	return all;
}

/* A repeat's row may be another member's too, and each may change its own. */
static void hand_out(const struct queueing *all, size_t first, struct queueing *own)
{
	own->repeated = 0;
	for (size_t i = 0; i < own->count; i++) {
		const char *key = all->keys[first + i].text;
		json_t *row = own->rows ? json_object_get(all->rows, key) : NULL;

		own->keys[i] = all->keys[first + i];
		own->repeated += all->repeats[first + i];
		if (row)
			json_object_set_new_nocheck(own->rows, key,
			                            all->repeats[first + i] ? json_copy(row)
			                                                    : json_incref(row));
	}
}

/* `*rolled_back` says that another try cannot queue them twice. */
static bool commit_together(struct session *session, const struct group *group, bool *rolled_back)
{
	struct queueing all = join_messages(group);
	bool queued = messages_queue(session, &all);

	for (size_t i = 0, first = 0; queued && i < group->count; i++) {
		hand_out(&all, first, group->members[i]->queueing);
		first += group->members[i]->queueing->count;
	}
	if (all.quota)
		all.quota->exceeded = false;
	json_decref(all.rows);
	free((void *)all.messages);
	free(all.keys);
	free(all.repeats);
	*rolled_back = !queued && !all.in_doubt;
	return queued;
}

static bool another_follows(struct committer *committer, const struct group *group)
{
	pthread_mutex_lock(&committer->lock);

	const struct commit_request *request = committer->line;
	while (request && !text_equal(request->database->name, group->database))
		request = request->next;
	pthread_mutex_unlock(&committer->lock);
	return request;
}

static void enter_line(struct committer *committer, struct commit_request *request, bool in_place);

static void commit(struct committer *committer, const struct group *group)
{
	const struct commit_request *first = group->members[0];
	struct shared_session shared;
	msec began = clock_now();
	bool queued = false;
	bool rolled_back = false;

	if (gateway_borrow(committer->gateway, first->database->name, &shared)) {
		queued = group->count > 1 ? commit_together(&shared.session, group, &rolled_back)
		                          : messages_queue(&shared.session, first->queueing);
		/* Also after a failure, since the commit before may have left this to us. */
		if (clock_now() / WAKE_INTERVAL != began / WAKE_INTERVAL ||
		    !another_follows(committer, group))
			shared_session_wake_feeder(&shared);
		shared_session_end(&shared);
	}
	for (size_t i = 0; i < group->count; i++) {
		struct commit_request *request = group->members[i];

		request->queued = queued;
		request->status = shared.session.status;
		if (!queued)
			request->why = shared.session.why;
		request->alone = rolled_back;
		if (rolled_back)
			enter_line(committer, request, false);
		else
			request->done(request);
	}
}

static struct commit_request *first_due(const struct committer *committer)
{
	msec now = clock_now();

	for (struct commit_request *request = committer->line; request; request = request->next) {
		const struct group *before = committer->under_way;

		while (before && !text_equal(before->database, request->database->name))
			before = before->next;
		if (!before || request->due_at <= now)
			return request;
	}
	return NULL;
}

static void serve_line(void *context);

static void call_thread(struct committer *committer)
{
	if (committer->line && !committer->free_threads) {
		committer->free_threads++;
		thread_pool_run(committer->threads, serve_line, committer);
	} else if (first_due(committer)) {
		pthread_cond_signal(&committer->request_due);
	}
}

/* Releases the lock meanwhile. */
static void commit_group_of(struct committer *committer, struct commit_request *first)
{
	struct group group;

	gather(committer, first, &group);
	call_thread(committer);
	pthread_mutex_unlock(&committer->lock);
	commit(committer, &group);
	pthread_mutex_lock(&committer->lock);

	struct group **link = &committer->under_way;
	while (*link != &group)
		link = &(*link)->next;
	*link = group.next;
}

static void serve_line(void *context)
{
	struct committer *committer = context;

	pthread_mutex_lock(&committer->lock);
	while (committer->line) {
		struct commit_request *first = first_due(committer);

		if (first) {
			committer->free_threads--;
			commit_group_of(committer, first);
			committer->free_threads++;
		} else if (committer->free_threads > 1) {
			break;
		} else {
			condition_wait(&committer->request_due, &committer->lock,
			               deadline_after(committer->line->due_at - clock_now()));
		}
	}
	committer->free_threads--;
	pthread_mutex_unlock(&committer->lock);
}

static void enter_line(struct committer *committer, struct commit_request *request, bool in_place)
{
	request->due_at = clock_now() + (request->alone ? 0 : PATIENCE);
	request->next = NULL;
	pthread_mutex_lock(&committer->lock);

	struct commit_request **last = &committer->line;
	while (*last)
		last = &(*last)->next;
	*last = request;
	if (in_place && first_due(committer) == request)
		commit_group_of(committer, request);
	call_thread(committer);
	pthread_mutex_unlock(&committer->lock);
}

void committer_add(struct committer *committer, struct commit_request *request)
{
	const struct queueing *queueing = request->queueing;

	/* Another's table may be unable to roll back. */
	request->alone = !layout_traits(request->database)->owns_tables ||
	                 queueing->count > LARGEST_MEMBER || queueing->replaced_count ||
	                 queueing->repeats;
	enter_line(committer, request, request->may_wait);
}
