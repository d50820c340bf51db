/*
 * A link has one connection that sends, and perhaps a second that receives. One thread serves both.
 * Beneath this file: connection.c reconnects, session.c speaks SMPP, and window.c holds the parts.
 */
#include "smpp/driver.h"

#include "base/log.h"
#include "base/text.h"
#include "smpp/connection.h"
#include "smpp/submit.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
	MOST_UNWRITTEN = 1 << 20
};

struct link {
	const struct smpp_config *config;
	struct channel_events events;
	struct smpp_waiter *waiter;
	struct smpp_window window;
	struct smpp_connection connections[2]; /* the sender is first */
	size_t connection_count;
	struct channel_info info;
	int known_room; /* as the owner last heard */
	atomic_bool woken;
	atomic_bool abandoned;
};

static struct channel_traits link_traits(const struct modem_config *config)
{
	return (struct channel_traits){ .window = config->smpp->in_flight,
		                        .style = smpp_style(config->smpp) };
}

static void *link_open(const struct modem_config *config, const struct channel_events *events)
{
	struct link *link = memory_new(1, sizeof *link);
	struct smpp_url url;
	struct fault why;
	bool valid = smpp_url_parse(config->smpp->url, &url, &why);

	assert(valid);
	(void)valid;
	link->config = config->smpp;
	link->events = *events;
	link->waiter = smpp_waiter_new();
	smpp_window_init(&link->window, link->config, &link->events);

	struct smpp_role role = { link->config, &link->events, &link->window,
		                  smpp_first_bind(link->config) };
	smpp_connection_init(&link->connections[link->connection_count++], role, &url,
	                     link->waiter);
	if (link->config->bind == SMPP_AS_PAIR) {
		role.window = NULL;
		role.bind = SMPP_BIND_RECEIVER;
		smpp_connection_init(&link->connections[link->connection_count++], role, &url,
		                     link->waiter);
	}
	return link;
}

static void describe_reception(const struct link *link, struct channel_info *info)
{
	struct fault why;
	enum channel_state state = smpp_connection_state(&link->connections[1], &why);

	if (state == CHANNEL_READY || state == CHANNEL_STARTING)
		return;
	info->reception = RECEPTION_FAILS;
	fault_format(&info->reception_trouble, "the receiver is not bound: %s", why.text);
}

static void describe(const struct link *link, struct channel_info *info)
{
	const struct smpp_connection *sender = &link->connections[0];

	info->state = smpp_connection_state(sender, &info->reason);
	TEXT_COPY(info->sim, link->config->name);
	TEXT_COPY(info->family, "smpp");
	if (link->config->account)
		snprintf(info->account, sizeof info->account, "@%s", link->config->account);
	else
		snprintf(info->account, sizeof info->account, "%s@%s", sender->url.system_id,
		         sender->url.hosts[0].host);
	for (size_t i = 0; i < link->connection_count; i++)
		if (*link->connections[i].discarded.text)
			info->discarded = link->connections[i].discarded;
	smpp_name_host(&sender->url.hosts[info->state == CHANNEL_READY ? sender->host : 0],
	               info->device, sizeof info->device);
	if (info->state != CHANNEL_READY)
		return;
	TEXT_COPY(info->network, sender->session->centre);
	if (link->connection_count > 1)
		describe_reception(link, info);
}

static void log_state(const char *name, const struct channel_info *info)
{
	if (info->state != CHANNEL_READY)
		log_write(info->state == CHANNEL_STARTING ? LOG_DEBUG : LOG_WARNING, "link %s: %s",
		          name, info->reason.text);
	else if (info->reception != RECEPTION_WORKS)
		log_warning("link %s: %s", name, info->reception_trouble.text);
	else
		log_info("link %s is ready on %s", name, info->device);
}

/* Whether anything has changed. */
static bool tell_state(struct link *link)
{
	struct channel_info info = { 0 };
	bool may_differ = false;

	for (size_t i = 0; i < link->connection_count; i++)
		may_differ |= smpp_connection_take_news(&link->connections[i]);
	if (!may_differ)
		return false;
	describe(link, &info);

	bool same_state =
		info.state == link->info.state && info.reception == link->info.reception &&
		text_equal(info.reason.text, link->info.reason.text) &&
		text_equal(info.reception_trouble.text, link->info.reception_trouble.text) &&
		text_equal(info.device, link->info.device);

	if (same_state && text_equal(info.discarded.text, link->info.discarded.text))
		return false;
	link->info = info;
	if (!same_state)
		log_state(link->config->name, &info);
	link->events.changed(link->events.owner, &info);
	return true;
}

static int room_of(const struct link *link)
{
	const struct smpp_connection *sender = &link->connections[0];

	if (!smpp_connection_is_bound(sender) || sender->session->output.length > MOST_UNWRITTEN)
		return 0;
	return smpp_window_room(&link->window);
}

static int link_room(void *channel)
{
	struct link *link = channel;

	link->known_room = room_of(link);
	return link->known_room;
}

static void link_submit(void *channel, struct channel_part *part)
{
	struct link *link = channel;

	link->known_room--;
	smpp_window_queue(&link->window, part);
}

static void close_connections(struct link *link, struct deadline by)
{
	for (size_t i = 0; i < link->connection_count; i++)
		smpp_connection_close(&link->connections[i], by);
}

/* It reads first, so that no part is written to a connection that is known to have ended. */
static void serve(struct link *link)
{
	struct smpp_connection *sender = &link->connections[0];

	for (size_t i = link->connection_count; i-- > 0;)
		smpp_connection_serve(&link->connections[i]);
	if (atomic_load(&link->abandoned))
		close_connections(link, deadline_after(0));
	if (!link->window.queued_count)
		return;
	if (!smpp_connection_is_bound(sender)) {
		tell_state(link);
		smpp_window_return(&link->window, "the link is not bound");
		return;
	}
	smpp_window_write(&link->window, &sender->session->output, &sender->session->sequence);
	smpp_connection_write(sender);
}

static struct deadline next_due(const struct link *link, struct deadline until)
{
	/* Taken before the room is, so that an opening between the two is not missed. */
	int64_t now = clock_micros();
	int64_t opens_at = smpp_pace_opens_at(&link->window.pace);

	for (size_t i = 0; i < link->connection_count; i++)
		until.at = least(until.at, smpp_connection_due(&link->connections[i]));
	if (link->known_room <= 0 && opens_at > now)
		until.at = least(until.at, (opens_at + 999) / 1000);
	return until;
}

static void link_poll(void *channel, struct deadline until)
{
	struct link *link = channel;
	int64_t finished = link->window.finished;

	for (;;) {
		bool refills = link->window.queued_count;

		serve(link);
		if (refills || link->window.finished == finished)
			smpp_connection_save(&link->connections[0]);

		struct deadline next = next_due(link, until);
		bool room_opened = link->known_room <= 0 && link_room(link) > 0;

		if (tell_state(link) || room_opened || link->window.finished != finished ||
		    atomic_exchange(&link->woken, false) || atomic_load(&link->abandoned) ||
		    deadline_passed(until))
			return;
		smpp_waiter_wait(link->waiter, next);
	}
}

static void link_reset(void *channel)
{
	struct link *link = channel;

	for (size_t i = 0; i < link->connection_count; i++)
		smpp_connection_reset(&link->connections[i]);
}

static void link_wake(void *channel)
{
	struct link *link = channel;

	if (!atomic_exchange(&link->woken, true))
		smpp_waiter_wake(link->waiter);
}

static void link_abandon(void *channel)
{
	struct link *link = channel;

	atomic_store(&link->abandoned, true);
	smpp_waiter_wake(link->waiter);
}

static void link_close(void *channel)
{
	struct link *link = channel;

	/* The answer to an unbind also confirms our last acknowledgements. */
	close_connections(link, deadline_after(SMPP_UNBIND_WAIT));
	smpp_window_free(&link->window);
	smpp_waiter_free(link->waiter);
	free(link);
}

const struct channel_driver smpp_channel = {
	.traits = link_traits,
	.open = link_open,
	.poll = link_poll,
	.room = link_room,
	.submit = link_submit,
	.reset = link_reset,
	.wake = link_wake,
	.abandon = link_abandon,
	.close = link_close,
};
