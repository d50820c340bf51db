/*
 * A thread that finds no commit under way leads one, for all that wait by the time it has a
 * session. It then hands the lead to the first that came meanwhile. So a thread that is alone waits
 * for nobody. If a shared transaction is rolled back, each member tries again by itself.
 */
#include "gateway/group_commit.h"

#include "base/thread.h"
#include "database/layout_traits.h"
#include "store/quota.h"

#include <errno.h>
#include <semaphore.h>
#include <string.h>

enum {
	LARGEST_MEMBER = 50, /* in messages */
	LARGEST_GROUP = 200
};

/* A commit that takes longer may be waiting for a lock, so another begins beside it. */
static const msec PATIENCE = 250;
/* While one commit follows another, the feeder is woken this often, and after the last. */
static const msec WAKE_INTERVAL = 10;

enum member_state {
	WAITING,
	LEADING,
	TAKEN
};

enum outcome {
	QUEUED,
	FAILED,
	LEFT_ALONE
};

struct member {
	struct gateway *gateway;
	const char *database;
	struct queueing *queueing;
	struct commit_failure *failure;
	enum member_state state;
	enum outcome outcome;
	msec wake_at; /* for the feeder; handed on with the lead */
	sem_t told;   /* posted once; unlike a condition, it wakes no thread into a held lock */
	struct member *next;
};

struct group {
	struct member *members[LARGEST_GROUP];
	size_t count;
	size_t messages;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct member *line; /* those that wait or lead, oldest first */

static bool borrow(const struct member *member, struct shared_session *shared)
{
	return gateway_borrow(member->gateway, member->database, shared);
}

static bool fail(const struct member *member, const struct session *session)
{
	*member->failure = (struct commit_failure){ session->status, session->why };
	return false;
}

static bool commit_alone(const struct member *member)
{
	struct shared_session shared;

	if (!borrow(member, &shared))
		return fail(member, &shared.session);

	bool queued = messages_queue(&shared.session, member->queueing);
	if (queued)
		shared_session_wake_feeder(&shared);
	shared_session_end(&shared);
	return queued || fail(member, &shared.session);
}

static bool same_limits(const struct quota *a, const struct quota *b)
{
	if (!a || !b)
		return a == b;
	return text_equal(a->account, b->account) && text_equal(a->today.text, b->today.text) &&
	       memcmp(&a->limits, &b->limits, sizeof a->limits) == 0 &&
	       memcmp(&a->elsewhere, &b->elsewhere, sizeof a->elsewhere) == 0;
}

static bool same_database(const struct member *a, const struct member *b)
{
	return a->gateway == b->gateway && text_equal(a->database, b->database);
}

static struct member *first_beside(const struct member *member, enum member_state state)
{
	for (struct member *other = line; other; other = other->next)
		if (other->state == state && same_database(other, member))
			return other;
	return NULL;
}

static struct member **link_to(const struct member *member)
{
	struct member **link = &line;

	while (*link && *link != member)
		link = &(*link)->next;
	return link;
}

static void gather(struct member *leader, struct group *group)
{
	group->members[0] = leader;
	group->count = 1;
	group->messages = leader->queueing->count;
	pthread_mutex_lock(&lock);
	for (struct member **link = &line; *link;) {
		struct member *member = *link;

		if (member->state != WAITING || !same_database(member, leader) ||
		    !same_limits(member->queueing->quota, leader->queueing->quota) ||
		    group->messages + member->queueing->count > LARGEST_GROUP) {
			link = &member->next;
			continue;
		}
		*link = member->next;
		member->state = TAKEN;
		group->members[group->count++] = member;
		group->messages += member->queueing->count;
	}
	pthread_mutex_unlock(&lock);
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

static enum outcome commit_together(struct session *session, const struct group *group)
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
	if (queued)
		return QUEUED;
	/* After a commit whose answer was lost, another try could queue them twice. */
	return all.in_doubt ? FAILED : LEFT_ALONE;
}

/* Also after a failure, since the commit before may have left this to us. */
static void wake_feeder(struct member *leader, struct shared_session *shared)
{
	pthread_mutex_lock(&lock);
	bool another_follows = first_beside(leader, WAITING);
	pthread_mutex_unlock(&lock);
	if (another_follows && clock_now() < leader->wake_at)
		return;
	leader->wake_at = clock_now() + WAKE_INTERVAL;
	shared_session_wake_feeder(shared);
}

static void hand_over_lead(struct member *leader)
{
	pthread_mutex_lock(&lock);
	*link_to(leader) = leader->next;

	struct member *next = first_beside(leader, WAITING);
	if (next) {
		next->state = LEADING;
		next->wake_at = leader->wake_at;
	}
	pthread_mutex_unlock(&lock);
	if (next)
		sem_post(&next->told);
}

static enum outcome lead(struct member *leader)
{
	struct shared_session shared;
	struct group group;
	bool borrowed = borrow(leader, &shared);
	enum outcome outcome = FAILED;

	gather(leader, &group);
	if (borrowed && group.count > 1)
		outcome = commit_together(&shared.session, &group);
	else if (borrowed && messages_queue(&shared.session, leader->queueing))
		outcome = QUEUED;
	if (borrowed) {
		wake_feeder(leader, &shared);
		shared_session_end(&shared);
	}
	hand_over_lead(leader);
	for (size_t i = 0; outcome == FAILED && i < group.count; i++)
		fail(group.members[i], &shared.session);
	for (size_t i = 1; i < group.count; i++) {
		group.members[i]->outcome = outcome;
		sem_post(&group.members[i]->told);
	}
	return outcome;
}

/* Until it is to lead, or another has dealt with it. */
static void wait_in_line(struct member *member)
{
	msec end = clock_wall() + PATIENCE;
	struct timespec until = { (time_t)(end / SECOND), (long)(end % SECOND * 1000000) };

	if (sem_timedwait(&member->told, &until) == 0)
		return;
	pthread_mutex_lock(&lock);
	bool waits = member->state == WAITING;
	if (waits)
		member->state = LEADING;
	pthread_mutex_unlock(&lock);
	while (!waits && sem_wait(&member->told) != 0 && errno == EINTR)
		continue;
}

static enum outcome take_part(struct member *member)
{
	pthread_mutex_lock(&lock);
	bool waits = first_beside(member, LEADING);
	member->state = waits ? WAITING : LEADING;
	*link_to(NULL) = member;
	pthread_mutex_unlock(&lock);
	if (waits)
		wait_in_line(member);
	return member->state == LEADING ? lead(member) : member->outcome;
}

bool group_commit(struct gateway *gateway, const struct database_config *database,
                  struct queueing *queueing, struct commit_failure *failure)
{
	struct member member = { gateway, database->name, queueing, .failure = failure };

	/* Another's table may be unable to roll back. */
	if (!layout_traits(database)->owns_tables || queueing->count > LARGEST_MEMBER ||
	    queueing->replaced_count || queueing->repeats)
		return commit_alone(&member);
	sem_init(&member.told, 0, 0);

	enum outcome outcome = take_part(&member);
	sem_destroy(&member.told);
	return outcome == LEFT_ALONE ? commit_alone(&member) : outcome == QUEUED;
}
