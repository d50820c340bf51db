/* The thread that serves the centre. Control commands take the lock while it waits. */
#include "sim/centre/centre.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/thread.h"
#include "sim/air.h"
#include "sim/centre/state.h"
#include "sim/sim.h"

#include <errno.h>
#include <string.h>

static void lock(struct centre *centre)
{
	pthread_mutex_lock(&centre->turnstile);
	pthread_mutex_lock(&centre->lock);
	pthread_mutex_unlock(&centre->turnstile);
	centre->now = clock_system_micros();
}

static void unlock(struct centre *centre)
{
	air_flush(centre->air);
	pthread_mutex_unlock(&centre->lock);
}

void centre_record(struct centre *centre, const char *event, json_t *fields)
{
	if (centre->air)
		air_write(centre->air,
		          json_pack("{ss sI}", "event", event, "us", (json_int_t)centre->now),
		          fields);
	else
		json_decref(fields);
}

bool centre_listen(struct centre *centre, struct fault *why)
{
	if (centre->listener != NO_HANDLE)
		return true;
	centre->listener = net_listen(&centre->address, why);
	return centre->listener != NO_HANDLE &&
	       poller_add(centre->poller, centre->listener, centre, why);
}

static struct centre_session *free_session(struct centre *centre)
{
	for (size_t i = 0; i < CENTRE_MAX_SESSIONS; i++)
		if (centre->sessions[i].socket == NO_HANDLE)
			return &centre->sessions[i];
	return NULL;
}

static void accept_callers(struct centre *centre)
{
	struct fault why;

	for (io_handle caller; centre->listener != NO_HANDLE &&
	                       (caller = net_accept(centre->listener)) != NO_HANDLE;) {
		struct centre_session *session = free_session(centre);

		centre->counts.connections++;
		if (session && poller_add(centre->poller, caller, centre, &why))
			session->socket = caller;
		else
			poller_close_handle(caller);
	}
}

/* Returns how many microseconds remain until more is due. */
static int64_t serve_due(struct centre *centre)
{
	int64_t next = centre->now + HOUR * 1000;
	size_t waiting = centre->deliveries.length;

	accept_callers(centre);
	for (size_t i = 0; i < CENTRE_MAX_SESSIONS; i++)
		if (centre->sessions[i].socket != NO_HANDLE)
			next = least(next, centre_session_serve(centre, &centre->sessions[i]));
	/* A later session may have added what an earlier one must deliver. */
	if (centre->deliveries.length != waiting)
		return 0;
	return greatest(next - clock_system_micros(), 0);
}

static void *serve(void *argument)
{
	struct centre *centre = argument;
	void *signalled[POLLER_BATCH];

	lock(centre);
	while (!centre->stopping) {
		int64_t quiet = serve_due(centre);

		unlock(centre);
		poller_wait(centre->poller, quiet, signalled);
		lock(centre);
	}
	unlock(centre);
	return NULL;
}

static void free_centre(struct centre *centre)
{
	for (size_t i = 0; i < CENTRE_MAX_SESSIONS; i++)
		centre_session_close(centre, &centre->sessions[i]);
	centre_queue_clear(&centre->deliveries);
	centre_queue_clear(&centre->held_reports);
	sim_rules_clear(&centre->rules);
	poller_close_handle(centre->listener);
	if (centre->air)
		fclose(centre->air);
	poller_free(centre->poller);
	pthread_mutex_destroy(&centre->turnstile);
	pthread_mutex_destroy(&centre->lock);
	free(centre);
}

static bool prepare(struct centre *centre, const struct centre_options *options, struct fault *why)
{
	centre->air = options->air_path ? file_stream(options->air_path, "ab") : NULL;
	if (options->air_path && !centre->air)
		return fault_set(why, "%s: %s", options->air_path, strerror(errno));
	centre->poller = poller_new(why);
	if (!centre->poller || !centre_listen(centre, why))
		return false;
	for (size_t i = 0; options->setup && options->setup[i]; i++)
		if (!centre_control(centre, options->setup[i], NULL, why))
			return false;
	return true;
}

struct centre *centre_start(const struct centre_options *options, struct fault *why)
{
	struct centre *centre = memory_new(1, sizeof *centre);

	pthread_mutex_init(&centre->lock, NULL);
	pthread_mutex_init(&centre->turnstile, NULL);
	centre->settings = centre_usual_settings;
	centre->address = (struct net_address){ "127.0.0.1", options->port };
	centre->listener = NO_HANDLE;
	for (size_t i = 0; i < CENTRE_MAX_SESSIONS; i++)
		centre->sessions[i].socket = NO_HANDLE;
	if (!prepare(centre, options, why)) {
		free_centre(centre);
		return NULL;
	}
	centre->thread = thread_start("centre", serve, centre);
	return centre;
}

int centre_port(const struct centre *centre)
{
	return centre->address.port;
}

bool centre_control(struct centre *centre, const char *command, struct buffer *answer,
                    struct fault *why)
{
	if (strlen(command) > SIM_MAX_COMMAND)
		return fault_set(why, "a command has at most %d bytes", SIM_MAX_COMMAND);

	json_t *result = json_object();
	lock(centre);
	bool done = centre_apply(centre, command, result, why);
	unlock(centre);
	poller_wake(centre->poller);
	if (done && answer) {
		char *text = json_dumps(result, JSON_COMPACT | JSON_ENSURE_ASCII);

		buffer_add_text(answer, text);
		free(text);
	}
	json_decref(result);
	return done;
}

void centre_stop(struct centre *centre)
{
	lock(centre);
	centre->stopping = true;
	unlock(centre);
	poller_wake(centre->poller);
	pthread_join(centre->thread, NULL);
	free_centre(centre);
}
