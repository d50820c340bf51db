#include "pool_rig.h"

#include "base/buffer.h"
#include "base/log.h"
#include "base/process.h"
#include "base/text.h"
#include "pool/internal.h"

#include <stdio.h>

static enum pool_verdict fail_with(enum pool_verdict verdict, const char *text, struct fault *why)
{
	fault_format(why, "%s", text);
	return verdict;
}

static void pause_until(const struct rig *rig, struct deadline until)
{
	while (!deadline_passed(until) && !rig->ending)
		clock_sleep(5);
}

static enum pool_verdict reach(const struct rig *rig, const struct server *server,
                               struct deadline by, struct fault *why)
{
	while (server->mode == SERVER_HANGING && !rig->ending)
		clock_sleep(5);
	if (server->mode == SERVER_SILENT) {
		pause_until(rig, by);
		return fail_with(POOL_LOST, "timed out", why);
	}
	return server->mode == SERVER_DOWN ? fail_with(POOL_LOST, "refused", why) : POOL_OK;
}

static enum pool_verdict admit(const struct rig *rig, const struct server *server,
                               struct deadline by, struct fault *why)
{
	if (server->mode == SERVER_FULL)
		return fail_with(POOL_LOST, "too many connections", why);
	if (server->mode == SERVER_DENYING)
		return fail_with(POOL_REFUSED, "wrong password", why);
	if (server->mode == SERVER_SLOW) {
		pause_until(rig, deadline_sooner(by, deadline_after(SECOND)));
		if (deadline_passed(by))
			return fail_with(POOL_LOST, "timed out", why);
	}
	return reach(rig, server, by, why);
}

static enum pool_verdict open_link(void *context, const char *address, struct deadline by,
                                   void **item, struct fault *why)
{
	struct rig *rig = context;
	struct server *server = &rig->servers[address[1] - '0'];

	server->attempts++;
	enum pool_verdict verdict = admit(rig, server, by, why);
	if (verdict != POOL_OK)
		return verdict;

	struct link *link = memory_new(1, sizeof *link);
	int open_now = ++rig->open_now;
	int most = rig->most_open;

	while (open_now > most && !atomic_compare_exchange_weak(&rig->most_open, &most, open_now))
		continue;
	server->open_now++;
	*link = (struct link){ .server = server, .boot = server->boot, .serial = ++server->opened };
	*item = link;
	return POOL_OK;
}

static enum pool_verdict probe_link(void *context, void *item, struct deadline by,
                                    struct fault *why)
{
	struct link *link = item;

	link->server->probes++;
	if (reach(context, link->server, by, why) != POOL_OK)
		return POOL_LOST;
	if (link->boot != link->server->boot)
		return fail_with(POOL_LOST, "cut", why);
	return link->server->mode == SERVER_READ_ONLY ? POOL_READ_ONLY : POOL_OK;
}

static void close_link(void *context, void *item)
{
	struct rig *rig = context;
	struct link *link = item;

	link->server->open_now--;
	rig->open_now--;
	free(link);
}

/* An address is "hN", and then perhaps a colon and a secret. */
static bool name_server(void *context, const char *address, char *name, struct fault *why)
{
	(void)context;
	if (address[0] != 'h' || address[1] < '0' || address[1] >= '0' + RIG_SERVERS ||
	    (address[2] && address[2] != ':'))
		return fault_set(why, "this is no address");
	text_copy(name, 3, address);
	return true;
}

static void release_rig(void *context)
{
	((struct rig *)context)->released = true;
}

struct rig *rig_open(struct pool_settings settings, size_t hosts, const enum server_mode *modes)
{
	static const struct pool_factory factory = { .open = open_link,
		                                     .probe = probe_link,
		                                     .close = close_link,
		                                     .name_host = name_server,
		                                     .release = release_rig };
	struct rig *rig = memory_new(1, sizeof *rig);
	struct host_entry entries[RIG_SERVERS];
	char names[RIG_SERVERS][4];
	struct fault why;

	process_init();
	log_set_level(LOG_ERROR);
	for (size_t i = 0; i < hosts; i++) {
		snprintf(names[i], sizeof names[i], "h%zu", i);
		entries[i] = (struct host_entry){ names[i], names[i] };
		rig->servers[i].mode = modes ? modes[i] : SERVER_UP;
	}
	rig->opened_at = clock_now();
	rig->pool = pool_open(&settings, &factory, rig);
	if (hosts)
		assert_true(pool_set_hosts(rig->pool, entries, hosts, &why));
	return rig;
}

void rig_close(struct rig *rig)
{
	rig->ending = true;
	pool_close(rig->pool);
	EVENTUALLY(rig->released);
	assert_int_equal(rig->open_now, 0);
	free(rig);
}

bool rig_end_round(struct rig *rig, bool held)
{
	assert_true(held || clock_now() - rig->opened_at >= RETRY_MS);
	rig_close(rig);
	return held;
}

struct pool_loan *rig_borrow(struct rig *rig)
{
	struct fault why;
	struct pool_loan *loan = pool_borrow(rig->pool, LONG_WAIT, &why);

	if (!loan) {
		fail_msg("%s", why.text);
		abort();
	}
	return loan;
}

struct link *link_of(const struct pool_loan *loan)
{
	return loan->item;
}

int server_of(const struct rig *rig, const struct pool_loan *loan)
{
	return (int)(link_of(loan)->server - rig->servers);
}

int rig_visit(struct rig *rig)
{
	struct fault why;
	struct pool_loan *loan = pool_borrow(rig->pool, LONG_WAIT, &why);

	if (!loan)
		return -1;
	int server = server_of(rig, loan);
	pool_return(loan, POOL_OK, NULL);
	return server;
}

bool rig_hosts_are(struct rig *rig, const char *expected)
{
	size_t count = 0;
	struct host_report *reports = pool_report_hosts(rig->pool, &count);
	struct buffer text = { 0 };

	for (size_t i = 0; i < count; i++)
		buffer_format(&text, "%s%s%s:%s", i ? " " : "", reports[i].selected ? "*" : "",
		              reports[i].name, host_state_name(reports[i].state));
	bool equal = text_equal(buffer_text(&text), expected);
	buffer_free(&text);
	free(reports);
	return equal;
}

void assert_contains(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("\"%s\" lacks \"%s\"", text, part);
}
