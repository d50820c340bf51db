/* The list of hosts, and each one's health. */
#include "base/log.h"
#include "base/text.h"
#include "pool/internal.h"

#include <sodium.h>
#include <string.h>

enum {
	FIRST_PAUSE_MS = 1000, /* after a refusal; it doubles */
	LONGEST_PAUSE_MS = 10000
};

const char *host_state_name(enum host_state state)
{
	static const char *const names[] = { [HOST_UNTRIED] = "untried",
		                             [HOST_UP] = "up",
		                             [HOST_READ_ONLY] = "read_only",
		                             [HOST_AWAY] = "away",
		                             [HOST_DRAINING] = "draining" };

	return names[state];
}

void host_suspect(struct pool *pool, struct host *host)
{
	host->epoch++;
	for (int i = 0; i < pool->settings.max_size; i++)
		if (pool->slots[i].host == host)
			pool->slots[i].suspect = true;
}

static void log_change(const struct pool *pool, const struct host *host, enum host_state next)
{
	const char *name = pool->settings.name;
	bool first = host->state == HOST_UNTRIED;

	switch (next) {
	case HOST_UNTRIED:
		break;
	case HOST_UP:
		log_write(first ? LOG_DEBUG : LOG_INFO, "%s: host %s is up", name, host->name);
		break;
	case HOST_READ_ONLY:
		log_write(first ? LOG_INFO : LOG_WARNING, "%s: host %s is read-only", name,
		          host->name);
		break;
	case HOST_AWAY:
		log_warning("%s: host %s is away: %s", name, host->name, host->last_failure.text);
		break;
	case HOST_DRAINING:
		log_info("%s: host %s was removed or changed; closing its connections", name,
		         host->name);
		break;
	}
}

static void host_enter(struct pool *pool, struct host *host, enum host_state next)
{
	host->heard_at = clock_now();
	host->quiet_since = 0;
	host->needs_check = false;
	if (host->state == next || host->state == HOST_DRAINING)
		return;
	log_change(pool, host, next);
	host->state = next;
}

void host_answered(struct pool *pool, struct host *host)
{
	host_enter(pool, host, HOST_UP);
}

static void note_failure(struct host *host, const struct fault *why)
{
	host->failures++;
	host->last_failure = *why;
	host->failed_at = clock_now();
}

void host_connection_failed(struct pool *pool, struct host *host, bool suspect,
                            enum pool_verdict verdict, const struct fault *why)
{
	if (verdict == POOL_READ_ONLY) {
		/* Prevents a busy loop if the pool's probe does not see that it is read-only. */
		host->retry_at = host->asked_at + RETRY_MS;
		host_enter(pool, host, HOST_READ_ONLY);
		return;
	}
	note_failure(host, why);
	if (host->state != HOST_UP)
		return;
	if (!suspect)
		host_suspect(pool, host);
	host->needs_check = true;
	host->retry_at = 0;
	if (!host->quiet_since)
		host->quiet_since = clock_now();
}

static void postpone_attempts(struct host *host, const struct pool_task *task,
                              enum pool_verdict verdict, msec now)
{
	if (verdict != POOL_REFUSED) {
		host->retry_at = greatest(host->retry_at, task->started + RETRY_MS);
		return;
	}
	host->pause = host->pause ? least(host->pause * 2, LONGEST_PAUSE_MS) : FIRST_PAUSE_MS;
	host->retry_at = now + host->pause;
}

void host_did_not_open(struct pool *pool, const struct pool_task *task, enum pool_verdict verdict,
                       const struct fault *why)
{
	struct host *host = task->connection.host;
	bool timed_out = pool->now >= task->by.at;

	/* Ignore it if a later attempt succeeded, or if it only ran into the short time-out. */
	if (host->opened_at > task->started || (timed_out && !task->full_timeout))
		return;
	postpone_attempts(host, task, verdict, pool->now);
	if (verdict == POOL_READ_ONLY) {
		host_enter(pool, host, HOST_READ_ONLY);
		return;
	}
	note_failure(host, why);
	pool_count(pool);
	if (host->state != HOST_UP ||
	    host->counts.idle + host->counts.probing + host->counts.busy == host->counts.kept) {
		host_enter(pool, host, HOST_AWAY);
		return;
	}
	/* The server may only be full, or have a new password: what we have may still work. */
	if (verdict == POOL_LOST)
		host_suspect(pool, host);
	if (!timed_out) {
		host->quiet_since = 0;
		host->needs_check = false;
	}
}

static void explain_host(const struct host *host, struct fault *why)
{
	const char *joint = why->text[0] ? "; " : "";

	if (host->state == HOST_READ_ONLY)
		fault_format(why, "%s%shost %s is read-only", why->text, joint, host->name);
	else if (host->state == HOST_AWAY)
		fault_format(why, "%s%shost %s is away: %s", why->text, joint, host->name,
		             host->last_failure.text);
	else if (host->failures)
		fault_format(why, "%s%slast failure at %s: %s", why->text, joint, host->name,
		             host->last_failure.text);
	else if (host->quiet_since)
		fault_format(why, "%s%shost %s has not answered", why->text, joint, host->name);
}

void hosts_explain(const struct pool *pool, struct fault *why)
{
	bool any = false;

	why->text[0] = '\0';
	for (const struct host *host = pool->hosts; host; host = host->next)
		if (host_is_eligible(pool, host)) {
			explain_host(host, why);
			any = true;
		}
	if (any)
		return;
	if (pool->hosts)
		fault_format(why, "no host is named \"%s\"", pool->settings.host_name);
	else if (pool->list_fault.text[0])
		*why = pool->list_fault;
	else
		fault_format(why, "no list of hosts has been read yet");
}

void pool_set_list_fault(struct pool *pool, const struct fault *why)
{
	pthread_mutex_lock(&pool->lock);
	pool->list_fault = *why;
	pool_maintain(pool);
	pthread_mutex_unlock(&pool->lock);
}

static struct host *host_new(const struct pool *pool, const struct host_entry *entry)
{
	struct host *host = memory_new(1, sizeof *host);

	TEXT_COPY(host->name, entry->name);
	host->address = text_new(entry->address);
	host->heard_at = clock_now();
	if (pool->settings.shares_hosts)
		share_join(host);
	return host;
}

void host_free(struct host *host)
{
	share_leave(host);
	sodium_memzero(host->address, strlen(host->address));
	free(host->address);
	free(host);
}

static bool check_entries(const struct host_entry *entries, size_t count, struct fault *why)
{
	if (!count)
		return fault_set(why, "no host is listed");
	if (count > POOL_MAX_HOSTS)
		return fault_set(why, "more than %d hosts are listed", POOL_MAX_HOSTS);
	for (size_t i = 0; i < count; i++) {
		if (strlen(entries[i].name) >= HOST_NAME_SIZE)
			return fault_set(why, "a host's name is longer than %d bytes",
			                 HOST_NAME_SIZE - 1);
		for (size_t j = 0; j < i; j++)
			if (text_alike(entries[i].name, entries[j].name))
				return fault_set(why, "host %s is listed twice", entries[i].name);
	}
	return true;
}

/* The listed host that `entry` describes, taken out of the pool's list; or a new one. */
static struct host *detach_host(struct pool *pool, const struct host_entry *entry)
{
	for (struct host **link = &pool->hosts; *link; link = &(*link)->next) {
		struct host *host = *link;

		if (host->state != HOST_DRAINING && text_alike(host->name, entry->name) &&
		    text_equal(host->address, entry->address)) {
			*link = host->next;
			return host;
		}
	}
	return host_new(pool, entry);
}

static void replace_hosts(struct pool *pool, const struct host_entry *entries, size_t count)
{
	struct host *listed = NULL;
	struct host **end = &listed;

	for (size_t i = 0; i < count; i++) {
		*end = detach_host(pool, &entries[i]);
		/* A new address or password is no reason to go back to an earlier host. */
		if (pool->current && text_alike(pool->current->name, entries[i].name))
			pool->current = *end;
		end = &(*end)->next;
	}
	for (struct host *host = pool->hosts; host; host = host->next)
		host_enter(pool, host, HOST_DRAINING);
	*end = pool->hosts;
	pool->hosts = listed;
}

bool pool_set_hosts(struct pool *pool, const struct host_entry *entries, size_t count,
                    struct fault *why)
{
	if (!check_entries(entries, count, why))
		return false;
	pthread_mutex_lock(&pool->lock);
	replace_hosts(pool, entries, count);
	pool_maintain(pool);
	pthread_mutex_unlock(&pool->lock);
	return true;
}

struct host_report *pool_report_hosts(struct pool *pool, size_t *count)
{
	struct host_report *reports = NULL;
	size_t capacity = 0;

	*count = 0;
	pthread_mutex_lock(&pool->lock);
	pool_count(pool);
	for (const struct host *host = pool->hosts; host; host = host->next) {
		reports = memory_grow(reports, *count, &capacity, sizeof *reports);
		reports[*count] =
			(struct host_report){ .state = host->state,
			                      .selected = host->serving,
			                      .busy = host->counts.busy,
			                      .idle = host->counts.idle + host->counts.probing,
			                      .failures = host->failures,
			                      .last_failure = host->last_failure,
			                      .failed_at = host->failed_at };
		TEXT_COPY(reports[*count].name, host->name);
		++*count;
	}
	pthread_mutex_unlock(&pool->lock);
	return reports;
}
