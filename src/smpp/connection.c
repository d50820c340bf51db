#include "smpp/connection.h"

#include "base/log.h"
#include "base/text.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

#define LONGEST_DOUBLED_PAUSE MINUTE
#define DISCARD_SHOWN_FOR DAY

enum {
	FIRST_SEQUENCES = 1000000, /* to choose from, so that a restart repeats none */
	MOST_DOUBLINGS = 5,
	REFUSAL_DOUBLINGS = 3 /* carriers lock an account that keeps trying a wrong password */
};

void smpp_connection_init(struct smpp_connection *connection, struct smpp_role role,
                          const struct smpp_url *url, struct smpp_waiter *waiter)
{
	*connection = (struct smpp_connection){ .role = role,
		                                .url = *url,
		                                .waiter = waiter,
		                                .has_news = true,
		                                .sequence = randombytes_uniform(FIRST_SEQUENCES) };
	if (role.bind == SMPP_BIND_RECEIVER && role.config->receive_port)
		for (size_t i = 0; i < url->host_count; i++)
			connection->url.hosts[i].port = role.config->receive_port;
}

void smpp_name_host(const struct net_address *host, char *name, size_t size)
{
	snprintf(name, size, strchr(host->host, ':') ? "[%s]:%d" : "%s:%d", host->host, host->port);
}

static void disconnect(struct smpp_connection *connection)
{
	if (connection->session) {
		connection->sequence = connection->session->sequence;
		smpp_session_free(connection->session);
	}
	if (connection->transport)
		smpp_transport_free(connection->transport);
	connection->session = NULL;
	connection->transport = NULL;
}

/* Up to a quarter is taken off, so that many clients do not come back together. */
static msec pause_after_failure(const struct smpp_connection *connection, bool refused)
{
	size_t hosts = connection->url.host_count;
	int64_t rounds = (int64_t)(connection->failures / hosts);

	if (connection->failures % hosts)
		return 0;

	msec first = connection->role.config->reconnect_delay;
	msec doubled =
		first << least(rounds - 1 + (refused ? REFUSAL_DOUBLINGS : 0), MOST_DOUBLINGS);
	msec pause = least(doubled, greatest(first, LONGEST_DOUBLED_PAUSE));

	return pause - randombytes_uniform((uint32_t)(pause / 4));
}

static void fail(struct smpp_connection *connection, struct smpp_trouble trouble)
{
	char host[sizeof connection->url.hosts->host + 16];

	if (connection->session && connection->session->proven)
		connection->failures = 0;
	disconnect(connection);
	connection->has_news = true;
	if (connection->next_try == NEVER)
		return;
	if (connection->resetting) {
		connection->resetting = false;
		connection->host = connection->failures = 0;
		return;
	}
	smpp_name_host(&connection->url.hosts[connection->host], host, sizeof host);
	fault_prefix(&trouble.why, "%s", host);
	connection->troubles[connection->host] = trouble;
	connection->host = (connection->host + 1) % connection->url.host_count;
	connection->failures++;
	connection->next_try =
		clock_now() + pause_after_failure(connection, trouble.state == CHANNEL_REFUSED);
	/* The link's state tells of it only when all hosts have failed. */
	if (connection->failures < connection->url.host_count)
		log_warning("link %s: %s; trying the next host", connection->role.config->name,
		            trouble.why.text);
}

static void go_on_connecting(struct smpp_connection *connection)
{
	const struct smpp_config *config = connection->role.config;
	struct smpp_trouble trouble = { .state = CHANNEL_ABSENT };

	if (!connection->transport) {
		struct smpp_destination to = { connection->url.hosts[connection->host],
			                       connection->url.tls, config->ca_file,
			                       config->connect_timeout };

		connection->transport = smpp_transport_new(connection->waiter, &to);
	}

	enum smpp_progress progress = smpp_transport_progress(connection->transport, &trouble.why);
	if (progress == SMPP_NOT_CONNECTED)
		fail(connection, trouble);
	else if (progress == SMPP_CONNECTED)
		connection->session = smpp_session_new(connection->role, connection->url.system_id,
		                                       connection->sequence, clock_now());
}

static void note_discarded(struct smpp_connection *connection)
{
	struct fault *discarded = &connection->session->arrivals.discarded;

	if (!*discarded->text)
		return;
	if (!text_equal(discarded->text, connection->discarded.text)) {
		log_warning("link %s has discarded %s", connection->role.config->name,
		            discarded->text);
		connection->has_news = true;
	}
	connection->discarded = *discarded;
	connection->discarded_until = clock_now() + DISCARD_SHOWN_FOR;
	*discarded->text = '\0';
}

static void read_and_serve(struct smpp_connection *connection)
{
	struct smpp_session *session = connection->session;
	struct fault why;
	bool open = !smpp_session_may_read(session) ||
	            smpp_transport_read(connection->transport, &session->input, &why);

	smpp_session_serve(session, clock_now());
	note_discarded(connection);
	if (!open)
		smpp_session_save(session);
	if (!open && session->phase == SMPP_BINDING)
		fault_format(&why,
		             "the centre closed the connection without answering the bind; check "
		             "whether the port needs smpps://, and that the carrier knows this "
		             "machine's address");
	if (!open)
		smpp_session_end(session, CHANNEL_ABSENT, why.text);
}

void smpp_connection_write(struct smpp_connection *connection)
{
	struct smpp_session *session = connection->session;
	struct fault why;

	if (!smpp_transport_write(connection->transport, &session->output, &why)) {
		/* Answers may have come before it broke. */
		read_and_serve(connection);
		smpp_session_end(session, CHANNEL_ABSENT, why.text);
	}
	if (!session->output.length)
		session->unread_answers = 0;
	smpp_transport_listen(connection->transport, smpp_session_may_read(session));
	if (session->phase == SMPP_ENDED)
		fail(connection, session->trouble);
}

void smpp_connection_save(struct smpp_connection *connection)
{
	if (!connection->session || !connection->session->arrivals.answers.length)
		return;
	smpp_session_save(connection->session);
	smpp_connection_write(connection);
}

void smpp_connection_serve(struct smpp_connection *connection)
{
	if (*connection->discarded.text && clock_now() >= connection->discarded_until) {
		*connection->discarded.text = '\0';
		connection->has_news = true;
	}
	if (!connection->session && (connection->transport || clock_now() >= connection->next_try))
		go_on_connecting(connection);
	if (!connection->session)
		return;
	read_and_serve(connection);
	smpp_connection_write(connection);
}

msec smpp_connection_due(const struct smpp_connection *connection)
{
	if (connection->session)
		return smpp_session_due(connection->session);
	if (connection->transport)
		return smpp_transport_is_connecting(connection->transport) ? NEVER : 0;
	return connection->next_try;
}

bool smpp_connection_is_bound(const struct smpp_connection *connection)
{
	return connection->session && connection->session->phase == SMPP_BOUND;
}

enum channel_state smpp_connection_state(const struct smpp_connection *connection,
                                         struct fault *why)
{
	const struct smpp_session *session = connection->session;
	enum channel_state state = connection->troubles[0].state;

	*why = (struct fault){ 0 };
	if (smpp_connection_is_bound(connection))
		return CHANNEL_READY;
	if (session && *session->trouble.why.text) {
		*why = session->trouble.why;
		return session->trouble.state;
	}
	if (connection->failures < connection->url.host_count) {
		fault_format(why, "connecting");
		return CHANNEL_STARTING;
	}
	for (size_t i = 0; i < connection->url.host_count; i++) {
		fault_format(why, "%s%s%s", why->text, i ? ". " : "",
		             connection->troubles[i].why.text);
		if (connection->troubles[i].state == CHANNEL_REFUSED)
			state = CHANNEL_REFUSED;
	}
	return state;
}

bool smpp_connection_take_news(struct smpp_connection *connection)
{
	enum smpp_phase phase = connection->session ? connection->session->phase : SMPP_ENDED;
	bool has_news = connection->has_news || phase != connection->told_phase;

	connection->has_news = false;
	connection->told_phase = phase;
	return has_news;
}

void smpp_connection_reset(struct smpp_connection *connection)
{
	if (connection->next_try == NEVER)
		return;
	connection->next_try = 0;
	connection->discarded_until = 0;
	connection->resetting = true;
	if (connection->session)
		smpp_session_drain(connection->session, CHANNEL_STARTING, "connecting again");
	else
		fail(connection, (struct smpp_trouble){ 0 });
}

void smpp_connection_close(struct smpp_connection *connection, struct deadline by)
{
	connection->next_try = NEVER;
	if (connection->session)
		smpp_session_unbind(connection->session, by);
	while (connection->session) {
		smpp_connection_serve(connection);
		if (connection->session)
			smpp_waiter_wait(connection->waiter, by);
	}
	disconnect(connection);
}
