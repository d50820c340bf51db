#include "http/connection_limit.h"

#include "base/memory.h"
#include "base/net.h"
#include "base/thread.h"

struct limited_connection {
	struct connection_limit *limit;
	struct limited_connection *next;
	io_handle socket;
	_Atomic msec deadline;
	_Atomic msec spared_until;
	_Atomic bool authenticated;
	bool closed;
};

struct connection_limit {
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct limited_connection *connections;
	bool stopping;
};

static void hang_up(struct limited_connection *connection)
{
	connection->closed = true;
	net_hang_up(connection->socket);
}

static void *watch(void *context)
{
	struct connection_limit *limit = context;

	pthread_mutex_lock(&limit->lock);
	while (!limit->stopping) {
		for (struct limited_connection *connection = limit->connections; connection;
		     connection = connection->next)
			if (!connection->closed && connection->deadline <= clock_now())
				hang_up(connection);
		condition_wait(&limit->changed, &limit->lock,
		               deadline_after(limit->connections ? SECOND : DAY));
	}
	pthread_mutex_unlock(&limit->lock);
	return NULL;
}

struct connection_limit *connection_limit_start(void)
{
	struct connection_limit *limit = memory_new(1, sizeof *limit);

	pthread_mutex_init(&limit->lock, NULL);
	condition_init(&limit->changed);
	limit->thread = thread_start("connection_limit", watch, limit);
	return limit;
}

void connection_limit_stop(struct connection_limit *limit)
{
	pthread_mutex_lock(&limit->lock);
	limit->stopping = true;
	pthread_cond_signal(&limit->changed);
	pthread_mutex_unlock(&limit->lock);
	pthread_join(limit->thread, NULL);
	pthread_cond_destroy(&limit->changed);
	pthread_mutex_destroy(&limit->lock);
	free(limit);
}

static bool closes_before(const struct limited_connection *a, const struct limited_connection *b)
{
	return a->authenticated != b->authenticated ? b->authenticated : a->deadline <= b->deadline;
}

static void make_room(struct connection_limit *limit)
{
	struct limited_connection *first = NULL;
	msec now = clock_now();
	int count = 0;

	for (struct limited_connection *connection = limit->connections; connection;
	     connection = connection->next) {
		count += !connection->closed;
		if (!connection->closed && connection->deadline < NEVER &&
		    connection->spared_until <= now && (!first || closes_before(connection, first)))
			first = connection;
	}
	if (first && count >= MOST_CONNECTIONS)
		hang_up(first);
}

struct limited_connection *connection_limit_add(struct connection_limit *limit, io_handle socket,
                                                msec timeout)
{
	struct limited_connection *connection = memory_new(1, sizeof *connection);

	pthread_mutex_lock(&limit->lock);
	make_room(limit);
	*connection = (struct limited_connection){ limit, limit->connections, socket,
		                                   .deadline = clock_now() + timeout };
	if (!limit->connections)
		pthread_cond_signal(&limit->changed);
	limit->connections = connection;
	pthread_mutex_unlock(&limit->lock);
	return connection;
}

void connection_set_timeout(struct limited_connection *connection, msec timeout)
{
	connection->deadline = clock_now() + timeout;
}

bool connection_keep_open(struct limited_connection *connection)
{
	pthread_mutex_lock(&connection->limit->lock);
	connection->deadline = NEVER;
	bool open = !connection->closed;
	pthread_mutex_unlock(&connection->limit->lock);
	return open;
}

void connection_spare(struct limited_connection *connection, msec time)
{
	if (connection->authenticated)
		connection->spared_until = clock_now() + time;
}

void connection_set_authenticated(struct limited_connection *connection)
{
	connection->authenticated = true;
}

void connection_remove(struct limited_connection *connection)
{
	struct limited_connection **link = &connection->limit->connections;

	pthread_mutex_lock(&connection->limit->lock);
	while (*link != connection)
		link = &(*link)->next;
	*link = connection->next;
	pthread_mutex_unlock(&connection->limit->lock);
	free(connection);
}
