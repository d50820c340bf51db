#include "spool/outgoing.h"

#include "base/problem.h"
#include "base/thread.h"
#include "spool/queue_files.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

static const msec SCAN_INTERVAL = SECOND;
static const msec RETRY = SECOND;
/* The database may be starting, as we are. */
static const msec QUIET_FAILURE = 3 * SECOND;

struct outgoing {
	const struct spool *spool;
	pthread_t thread;
	struct waker *waker;
	atomic_bool stopping;

	/* The thread's own. */
	struct directory *folder;
	struct arrivals *arrivals;
	json_t *fresh; /* the ids of taken files that may have no row yet */
	bool has_added;
	msec retry_at;
	msec failing_since; /* 0 while queueing works */
	struct fault queue_failure;

	pthread_mutex_t lock;
	pthread_cond_t started;
	bool has_started;
	struct fault failure;
	int64_t stuck;
	struct fault obstacle;
};

static void close_folder(struct outgoing *outgoing)
{
	arrivals_free(outgoing->arrivals);
	taken_close(outgoing->spool->taken);
	directory_close(outgoing->folder);
	json_array_clear(outgoing->fresh);
	outgoing->arrivals = NULL;
	outgoing->folder = NULL;
	outgoing->failing_since = 0;
}

/* Under another path, the configuration cannot see it. */
static bool is_written_by(const struct directory *folder, const struct spool_config *spool)
{
	const char *written[] = { spool->sent, spool->failed, spool->incoming, spool->reports };
	bool same = false;

	for (size_t i = 0; i < COUNT_OF(written); i++) {
		struct directory *other =
			written[i] ? directory_open(written[i], &(struct fault){ "" }) : NULL;

		same |= other && directory_same(folder, other);
		directory_close(other);
	}
	return same;
}

static bool open_folder(struct outgoing *outgoing, struct fault *why)
{
	const struct spool *spool = outgoing->spool;
	struct fault no_watch;

	outgoing->folder = directory_open(spool->settings->outgoing, why);
	if (!outgoing->folder)
		return false;
	for (size_t i = 0; i < spool->config->spool_count; i++)
		if (is_written_by(outgoing->folder, &spool->config->spools[i]))
			return fault_set(why, "spool %s writes files into %s, which would be sent",
			                 spool->config->spools[i].name, spool->settings->outgoing);
	if (!taken_open(spool->taken, outgoing->folder, outgoing->fresh, why))
		return false;
	if (!directory_watch(outgoing->folder, &no_watch))
		log_warning("spool %s: %s; it is read every second instead", spool->settings->name,
		            no_watch.text);
	outgoing->arrivals = arrivals_new(outgoing->folder, spool->settings);
	return true;
}

static void queue_fresh(struct outgoing *outgoing)
{
	if (!json_array_size(outgoing->fresh) ||
	    (!outgoing->has_added && clock_now() < outgoing->retry_at))
		return;
	outgoing->has_added = false;
	if (spool_queue_files(outgoing->spool, outgoing->fresh, &outgoing->queue_failure)) {
		outgoing->failing_since = outgoing->retry_at = 0;
		return;
	}
	outgoing->retry_at = clock_now() + RETRY;
	if (!outgoing->failing_since)
		outgoing->failing_since = clock_now();
}

static bool has_room(const struct outgoing *outgoing)
{
	return json_array_size(outgoing->fresh) < SPOOL_BATCH;
}

/* For a file that cannot go the usual way, through the inner folder. */
static enum offer_answer turn_away(struct outgoing *outgoing, const char *name, const char *reason,
                                   struct fault *why)
{
	struct directory *failed = spool_open_failed(outgoing->spool, why);
	bool moved = failed && spool_write_reason(failed, name, reason, why) &&
	             directory_move(outgoing->folder, name, failed, name, true, why) == MOVE_DONE;

	directory_close(failed);
	if (moved)
		log_warning("spool %s: a file failed: %s", outgoing->spool->settings->name, reason);
	else
		fault_prefix(why, "%s", reason);
	return moved ? OFFER_TAKEN : OFFER_FAILED;
}

static enum offer_answer take_file(void *context, const char *name, const struct file_stamp *stamp,
                                   struct fault *why)
{
	struct outgoing *outgoing = context;
	struct taken_id id;

	if (!has_room(outgoing))
		queue_fresh(outgoing);
	if (!has_room(outgoing) || outgoing->stopping)
		return OFFER_NO_ROOM;
	if (strlen(name) > TAKEN_LONGEST_NAME)
		return turn_away(outgoing, name, "its name is longer than 200 bytes", why);
	if (stamp->size > TAKEN_LARGEST_FILE)
		return turn_away(outgoing, name, "it is larger than 1 MB", why);

	enum offer_answer answer =
		taken_add(outgoing->spool->taken, outgoing->folder, name, stamp, &id, why);
	if (answer == OFFER_TAKEN) {
		json_array_append_new(outgoing->fresh, json_string(id.text));
		outgoing->has_added = true;
	}
	return answer;
}

static void publish(struct outgoing *outgoing, const struct fault *failure)
{
	const char *name = outgoing->spool->settings->name;
	struct fault obstacle = { "" };
	int64_t stuck = outgoing->arrivals ? arrivals_stuck(outgoing->arrivals, &obstacle) : 0;

	if (outgoing->failing_since && clock_now() - outgoing->failing_since >= QUIET_FAILURE)
		failure = &outgoing->queue_failure;
	if (failure->text[0] && !outgoing->failure.text[0])
		log_warning("spool %s cannot take files: %s", name, failure->text);
	else if (!failure->text[0] && outgoing->failure.text[0])
		log_info("spool %s takes files again", name);
	if (stuck && !outgoing->stuck)
		log_warning("spool %s leaves a file where it is: %s", name, obstacle.text);
	pthread_mutex_lock(&outgoing->lock);
	outgoing->failure = *failure;
	outgoing->stuck = stuck;
	outgoing->obstacle = obstacle;
	outgoing->has_started = true;
	pthread_cond_broadcast(&outgoing->started);
	pthread_mutex_unlock(&outgoing->lock);
}

static bool scan(struct outgoing *outgoing)
{
	struct fault why = { "" };

	if (outgoing->folder &&
	    !(directory_is_current(outgoing->folder) && taken_is_current(outgoing->spool->taken)))
		close_folder(outgoing);

	bool works = (outgoing->folder || open_folder(outgoing, &why)) &&
	             arrivals_scan(outgoing->arrivals, &why);
	if (!works)
		close_folder(outgoing);
	publish(outgoing, &why);
	return works;
}

static void serve_until(struct outgoing *outgoing, struct deadline until)
{
	do {
		if (has_room(outgoing))
			arrivals_offer(outgoing->arrivals, take_file, outgoing);
		queue_fresh(outgoing);
		if (!outgoing->stopping)
			arrivals_wait(outgoing->arrivals, has_room(outgoing), outgoing->waker,
			              until);
	} while (!outgoing->stopping && !deadline_passed(until));
}

static void *run(void *context)
{
	struct outgoing *outgoing = context;

	while (!outgoing->stopping) {
		if (!scan(outgoing)) {
			wait_for(NO_HANDLE, 0, outgoing->waker, deadline_after(SCAN_INTERVAL));
			continue;
		}
		serve_until(outgoing, deadline_after(SCAN_INTERVAL));
		if (!outgoing->stopping)
			spool_review_rows(outgoing->spool);
	}
	return NULL;
}

struct outgoing *outgoing_start(const struct spool *spool)
{
	struct outgoing *outgoing = memory_new(1, sizeof *outgoing);

	outgoing->spool = spool;
	outgoing->waker = waker_new();
	outgoing->fresh = json_array();
	pthread_mutex_init(&outgoing->lock, NULL);
	condition_init(&outgoing->started);
	outgoing->thread = thread_start_roomy("spool", run, outgoing);
	return outgoing;
}

void outgoing_interrupt(struct outgoing *outgoing)
{
	outgoing->stopping = true;
	waker_wake(outgoing->waker);
}

void outgoing_stop(struct outgoing *outgoing)
{
	outgoing_interrupt(outgoing);
	pthread_join(outgoing->thread, NULL);
	close_folder(outgoing);
	json_decref(outgoing->fresh);
	waker_free(outgoing->waker);
	pthread_cond_destroy(&outgoing->started);
	pthread_mutex_destroy(&outgoing->lock);
	free(outgoing);
}

bool outgoing_has_started(struct outgoing *outgoing)
{
	struct deadline until = deadline_after(SECOND);

	pthread_mutex_lock(&outgoing->lock);
	while (!outgoing->has_started && condition_wait(&outgoing->started, &outgoing->lock, until))
		continue;
	bool has_started = outgoing->has_started;
	pthread_mutex_unlock(&outgoing->lock);
	return has_started;
}

void outgoing_describe(struct outgoing *outgoing, json_t *problems)
{
	const char *name = outgoing->spool->settings->name;

	pthread_mutex_lock(&outgoing->lock);
	if (outgoing->failure.text[0])
		problem_add(problems,
		            (struct problem){ "spool_failing", false, "spool", name,
		                              .detail = outgoing->failure.text },
		            "spool %s cannot take files: %s", name, outgoing->failure.text);
	if (outgoing->stuck)
		problem_add(problems,
		            (struct problem){ "spool_files_stuck", true, "spool", name,
		                              outgoing->obstacle.text, outgoing->stuck },
		            "spool %s leaves %" PRId64 " file(s) unsent: %s", name, outgoing->stuck,
		            outgoing->obstacle.text);
	pthread_mutex_unlock(&outgoing->lock);
}
