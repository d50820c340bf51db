#include "feeder/feeder.h"
#include "journal/notices.h"

#include "base/json.h"
#include "base/log.h"
#include "base/problem.h"
#include "base/watchdog.h"
#include "database/notify.h"
#include "feeder/blocklist_review.h"
#include "feeder/database_limit.h"
#include "feeder/foreign.h"
#include "feeder/phone_indexing.h"
#include "feeder/receive.h"
#include "feeder/reconcile.h"
#include "feeder/retention.h"
#include "feeder/review.h"
#include "feeder/shared_session.h"
#include "scheduler/routes.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static const msec RECONNECT_PAUSE = 100;
static const msec FAILURE_PAUSE = SECOND;
static const int QUIET_CONFLICTS = 20;

struct feeder {
	struct scheduler *scheduler;
	struct config *first_config; /* keeps `env.settings` alive */
	struct database *database;
	struct notifier *notifier;
	struct waker *waker;
	struct session_share *share;
	pthread_t thread;
	_Atomic bool retiring;

	struct task_env env;
	struct feeder_status status;
	struct fault problems[TASK_COUNT]; /* under the lock of `status` */
	int conflicts[TASK_COUNT];         /* lost in a row */

	struct heartbeat heartbeat;
	struct recovery recovery;
	struct search *search;
	struct claimer claimer;
	struct fencing fencing;
	struct result_writer writer;
	struct usage_writer usage;
	struct database_limit limit;
	struct reconciler reconciler;
	struct campaign_watch campaigns;
	struct reviewer reviewer;
	struct receiver receiver;
	struct blocklist_review blocklist;
	struct retention_walks retention;
	struct foreign_tasks foreign;
	struct surveyor surveyor;
	struct phone_indexing phones;
};

static const struct {
	const char *name;
	msec period;
	msec least_gap; /* so that a stream of signals makes batches */
	enum source_signal signal;
} tasks[TASK_COUNT] = {
	[TASK_HEARTBEAT] = { "joining", SECOND, 0, 0 },
	[TASK_SURVEY] = { "surveying the outbox", NEVER, 0, 0 },
	[TASK_CLAIM] = { "claiming", NEVER, 0, SIGNAL_WANTS_ROWS },
	[TASK_RECEIVE] = { "writing the inbox", SECOND, 5, SIGNAL_RECEIVED },
	[TASK_WRITE_BACK] = { "writing results", SECOND, 50, SIGNAL_RESULTS },
	[TASK_GIVE_BACK] = { "giving rows back", NEVER, 50, SIGNAL_SURPLUS },
	[TASK_USAGE] = { "writing the usage", SECOND, 0, 0 },
	[TASK_IDLE_CHECK] = { "looking for work", NEVER, 0, 0 },
	[TASK_BLOCKLIST] = { "reading the blocklist", NEVER, 0, 0 },
	[TASK_REVIEW] = { "reviewing changed rows", NEVER, 0, 0 },
	[TASK_RECONCILE] = { "checking held rows", NEVER, 0, SIGNAL_ROW_CHECK },
	[TASK_CANCEL] = { "cancelling a campaign's rows", NEVER, 0, 0 },
	[TASK_RETENTION] = { "removing old rows", SECOND, 0, 0 },
	[TASK_ANNOUNCE] = { "keeping the side tables", NEVER, 0, 0 },
	[TASK_PHONES] = { "indexing phone numbers", NEVER, 0, 0 },
};

/* Any failure but a lost connection is left to the task that it concerns, which can name it. */
static bool check_for_idleness(struct task_env *env, struct task_error *error)
{
	struct outbox_upkeep upkeep = { true, true };
	int64_t began = clock_micros();

	task_schedule(env, TASK_BLOCKLIST, 0);
	if (env->reconciled && !source_held(env->source) &&
	    !task_check(env, outbox_find_upkeep(&env->outbox, &upkeep), error))
		return !task_lost_connection(error);
	env->idle = !upkeep.rows;
	if (!upkeep.campaigns && !json_object_size(env->campaigns.by_name))
		env->no_campaigns_at = began;
	return true;
}

static bool run(struct feeder *feeder, enum task task, struct task_error *error)
{
	switch (task) {
	case TASK_HEARTBEAT:
		task_schedule(&feeder->env, TASK_IDLE_CHECK, 0);
		return heartbeat_send(&feeder->heartbeat, error);
	case TASK_SURVEY:
		return surveyor_step(&feeder->surveyor, error);
	case TASK_CLAIM:
		return search_and_claim(feeder->search, error);
	case TASK_RECEIVE:
		return receive_step(&feeder->receiver, error);
	case TASK_WRITE_BACK:
		return write_back_step(&feeder->writer, error);
	case TASK_GIVE_BACK:
		return give_back(&feeder->writer, error);
	case TASK_USAGE:
		return database_limit_step(&feeder->limit, error);
	case TASK_IDLE_CHECK:
		return check_for_idleness(&feeder->env, error);
	case TASK_BLOCKLIST:
		return feeder->env.idle || blocklist_review(&feeder->blocklist, error);
	case TASK_REVIEW:
		return feeder->env.idle || review_changes(&feeder->reviewer, error);
	case TASK_RECONCILE:
		return reconcile_step(&feeder->reconciler, error);
	case TASK_CANCEL:
		return campaigns_cancel_rows(&feeder->campaigns, error);
	case TASK_RETENTION:
		return retention_step(&feeder->retention, error);
	case TASK_ANNOUNCE:
		return foreign_announce(&feeder->foreign, error);
	case TASK_PHONES:
		return phone_indexing_step(&feeder->phones, error);
	case TASK_COUNT:
		break;
	}
	abort();
}

/* Logs a problem when it begins or changes, and when it ends. `why` is NULL if there is none. */
static void note_problem(struct feeder *feeder, struct fault *known, const char *doing,
                         const struct fault *why)
{
	const char *name = feeder->env.settings->name;

	if (why && !known->text[0])
		log_warning("database %s: %s: %s", name, doing, why->text);
	else if (!why && known->text[0])
		log_info("database %s: %s works again", name, doing);
	if (!why && !known->text[0])
		return;
	pthread_mutex_lock(&feeder->status.lock);
	*known = why ? *why : (struct fault){ "" };
	pthread_mutex_unlock(&feeder->status.lock);
}

static void note_connection(struct feeder *feeder, const struct fault *why)
{
	note_problem(feeder, &feeder->status.connection_problem, "connecting", why);
	pthread_mutex_lock(&feeder->status.lock);
	feeder->status.connected = !why && feeder->heartbeat.joined;
	bool wrote = feeder->status.written_sequence != feeder->heartbeat.self.written_sequence;
	feeder->status.written_sequence = feeder->heartbeat.self.written_sequence;
	pthread_mutex_unlock(&feeder->status.lock);
	if (wrote)
		notices_wake_for_statuses(feeder->env.settings->name);
	if (!why)
		return;
	/* Anything may have happened: a lost reply, a failover, another node calling us dead. */
	recovery_note_outage(&feeder->recovery);
	feeder->heartbeat.joined = false;
	feeder->heartbeat.looked_at = 0;
	feeder->env.reconciled = false;
	feeder->env.not_before[TASK_HEARTBEAT] = clock_now() + RECONNECT_PAUSE;
}

static msec time_of(struct feeder *feeder, enum task task)
{
	if (!feeder->heartbeat.joined)
		return task == TASK_HEARTBEAT ? feeder->env.not_before[task] : NEVER;
	if (task == TASK_CLAIM && (!feeder->env.reconciled || !feeder->heartbeat.leads ||
	                           !feeder->env.outbox.ranges->count))
		return NEVER;
	if ((task == TASK_CLAIM || task == TASK_REVIEW || task == TASK_RECONCILE ||
	     task == TASK_PHONES) &&
	    recovery_holds(&feeder->recovery))
		return NEVER;
	bool signalled = source_signals(feeder->env.source, 0) & tasks[task].signal;
	return greatest(signalled ? 0 : feeder->env.due[task], feeder->env.not_before[task]);
}

static struct deadline next_task(struct feeder *feeder)
{
	struct deadline next = { NEVER };

	for (enum task task = 0; task < TASK_COUNT; task++)
		next.at = least(next.at, time_of(feeder, task));
	return next;
}

/* False if the connection is lost. */
static bool perform(struct feeder *feeder, enum task task, struct task_error *error)
{
	msec began = clock_now();

	source_signals(feeder->env.source, tasks[task].signal);
	feeder->env.due[task] = began + tasks[task].period;
	feeder->env.not_before[task] = 0;
	bool done = run(feeder, task, error);
	session_rollback(&feeder->env.session);
	if (!done && task_lost_connection(error))
		return false;
	/* Tables go missing while a dump is restored. */
	if (!done && error->kind == DB_MISSING && feeder->heartbeat.shared &&
	    (task == TASK_HEARTBEAT || task == TASK_CLAIM || task == TASK_WRITE_BACK))
		recovery_suspect(&feeder->recovery, 0);
	/* On a Galera cluster, locks do not keep two nodes from going for the same rows. */
	feeder->conflicts[task] = !done && error->lost_conflict ? feeder->conflicts[task] + 1 : 0;
	if (feeder->conflicts[task] && feeder->conflicts[task] <= QUIET_CONFLICTS) {
		feeder->env.due[task] = 0;
		return true;
	}
	if (!done) {
		feeder->env.due[task] = 0;
		feeder->env.not_before[task] = clock_now() + FAILURE_PAUSE;
	} else if (feeder->env.due[task] > clock_now()) {
		feeder->env.not_before[task] =
			greatest(feeder->env.not_before[task], began + tasks[task].least_gap);
	}
	note_problem(feeder, &feeder->problems[task], tasks[task].name, done ? NULL : &error->why);
	return true;
}

static void follow_config(struct feeder *feeder)
{
	struct config *config = scheduler_config(feeder->scheduler);

	if (config != feeder->env.config) {
		search_rewind(feeder->search, NO_LANE);
		feeder->heartbeat.joined = false; /* to publish its routes */
		feeder->env.outbox.body_limit = job_body_limit(config);
	}
	if (feeder->env.config)
		config_release(feeder->env.config);
	feeder->env.config = config;
}

static bool borrow_session(struct feeder *feeder, struct task_error *error)
{
	struct session *session = &feeder->env.session;

	if (session_borrow(session, feeder->database))
		return true;
	*error = (struct task_error){ session->status, .why = session->why };
	return false;
}

static void perform_due(struct feeder *feeder)
{
	struct task_error error = { 0 };
	bool connected = borrow_session(feeder, &error);

	if (connected) {
		for (enum task task = 0; connected && task < TASK_COUNT; task++)
			if (time_of(feeder, task) <= clock_now())
				connected = perform(feeder, task, &error);
		feeder->env.idle = false;
		feeder->env.no_campaigns_at = 0;
		session_return(&feeder->env.session);
	}
	note_connection(feeder, connected ? NULL : &error.why);
}

static bool drain(struct feeder *feeder, enum task task, struct task_error *error)
{
	bool done = true;

	for (feeder->env.due[task] = 0; done && feeder->env.due[task] <= clock_now();) {
		feeder->env.due[task] = NEVER;
		done = run(feeder, task, error);
	}
	return done;
}

static void shut_down(struct feeder *feeder)
{
	struct task_error error = { 0 };
	bool borrowed = borrow_session(feeder, &error);
	/* Reconciling finds the rows of a claim whose reply was lost, so that they go back too. */
	bool left =
		borrowed && heartbeat_send(&feeder->heartbeat, &error) &&
		drain(feeder, TASK_WRITE_BACK, &error) &&
		reconcile_step(&feeder->reconciler, &error) &&
		drain(feeder, TASK_GIVE_BACK, &error) &&
		(recovery_holds(&feeder->recovery) || review_changes(&feeder->reviewer, &error)) &&
		drain(feeder, TASK_WRITE_BACK, &error) &&
		heartbeat_leave(&feeder->heartbeat, &error) &&
		drain(feeder, TASK_RECEIVE, &error) && drain(feeder, TASK_USAGE, &error);

	if (!left)
		log_warning("database %s: what is unwritten waits in the journal for the next "
		            "start: %s",
		            feeder->env.settings->name, error.why.text);
	if (borrowed)
		session_return(&feeder->env.session);
}

static void *feed(void *context)
{
	struct feeder *feeder = context;

	while (!feeder->retiring) {
		watchdog_check_in(feeder->env.settings->name,
		                  feeder->env.settings->migrate_timeout +
		                          100 * feeder->env.settings->timeout);
		follow_config(feeder);
		if (deadline_passed(next_task(feeder)))
			perform_due(feeder);
		if (!feeder->heartbeat.joined)
			wait_for(NO_HANDLE, 0, feeder->waker, next_task(feeder));
		else if (notify_wait(feeder->notifier, feeder->waker, next_task(feeder)))
			task_schedule(&feeder->env, TASK_CLAIM, 0);
	}
	watchdog_leave();
	source_retire(feeder->env.source);
	follow_config(feeder);
	shut_down(feeder);
	return NULL;
}

static void connect_tasks(struct feeder *feeder)
{
	struct task_env *env = &feeder->env;
	struct heartbeat *heartbeat = &feeder->heartbeat;
	struct recovery *recovery = &feeder->recovery;
	struct claimer *claimer = &feeder->claimer;
	struct search *search =
		search_new(env, heartbeat, claimer, &feeder->fencing, &feeder->surveyor);

	feeder->search = search;
	*heartbeat = (struct heartbeat){ env, recovery, .search = search };
	*recovery = (struct recovery){ env, heartbeat, .unfinished = json_object(),
		                       .unheard = json_object() };
	*claimer = (struct claimer){ env,
		                     heartbeat,
		                     recovery,
		                     &feeder->fencing,
		                     &feeder->limit,
		                     .writer = &feeder->writer };
	feeder->campaigns = (struct campaign_watch){ env, heartbeat, .search = search };
	feeder->fencing = (struct fencing){ env, heartbeat, .claimer = claimer };
	feeder->writer = (struct result_writer){ env, heartbeat, recovery, .search = search };
	feeder->reconciler = (struct reconciler){ env, heartbeat, claimer, &feeder->writer,
		                                  .campaigns = &feeder->campaigns };
	feeder->usage = (struct usage_writer){ .env = env };
	feeder->limit =
		(struct database_limit){ env, &feeder->usage, &feeder->writer, .search = search };
	feeder->reviewer = (struct reviewer){ env, heartbeat, .search = search };
	feeder->receiver = (struct receiver){ .env = env, .heartbeat = heartbeat };
	feeder->blocklist = (struct blocklist_review){ .env = env };
	feeder->retention = (struct retention_walks){ env, .heartbeat = heartbeat };
	feeder->phones = (struct phone_indexing){ .env = env };
	env->phones = &feeder->phones;
	feeder->foreign = (struct foreign_tasks){ env, .scheduler = feeder->scheduler };
}

struct feeder *feeder_start(struct scheduler *scheduler, struct journal *journal,
                            struct config *config, const struct database_config *settings,
                            struct database *database)
{
	struct feeder *feeder = memory_new(1, sizeof *feeder);

	feeder->scheduler = scheduler;
	feeder->env.journal = journal;
	feeder->first_config = config_hold(config);
	feeder->env.settings = settings;
	feeder->database = database;
	feeder->notifier = notify_new(database, settings->poll_interval);
	feeder->env.notifier = feeder->notifier;
	feeder->waker = waker_new();
	feeder->env.source = source_open(scheduler, settings->name, feeder->waker);
	feeder->share = session_share_new(database, settings, &feeder->status, feeder->env.source);
	feeder->env.started_at = clock_now();
	feeder->surveyor.env = &feeder->env;
	feeder->env.outbox = (struct outbox){ &feeder->env.session,
		                              journal_node(journal),
		                              .ranges = surveyor_ranges(&feeder->surveyor),
		                              .clock = &feeder->env.time.clock,
		                              .findings = &feeder->env.findings,
		                              .campaigns = &feeder->env.campaigns };
	feeder->env.to_cancel = json_object();
	feeder->env.time = (struct server_time){ .journal = journal, .database = settings->name };
	connect_tasks(feeder);
	feeder->status.name = settings->name;
	feeder->env.status = &feeder->status;
	feeder->status.nodes = json_array();
	pthread_mutex_init(&feeder->status.lock, NULL);
	feeder->thread = thread_start(settings->name, feed, feeder);
	return feeder;
}

const struct database_config *feeder_settings(const struct feeder *feeder)
{
	return feeder->env.settings;
}

struct session_share *feeder_session_share(struct feeder *feeder)
{
	return feeder->share;
}

int64_t feeder_written_sequence(struct feeder *feeder)
{
	pthread_mutex_lock(&feeder->status.lock);
	int64_t written = feeder->status.written_sequence;
	pthread_mutex_unlock(&feeder->status.lock);
	return written;
}

bool feeder_checked_since(struct feeder *feeder, int64_t micros)
{
	pthread_mutex_lock(&feeder->status.lock);
	bool checked = feeder->status.checked_at >= micros;
	pthread_mutex_unlock(&feeder->status.lock);
	return checked;
}

void feeder_ask_for_check(struct feeder *feeder)
{
	source_raise(feeder->env.source, SIGNAL_ROW_CHECK);
}

void feeder_retire(struct feeder *feeder)
{
	feeder->retiring = true;
	waker_wake(feeder->waker);
}

void feeder_join(struct feeder *feeder)
{
	pthread_join(feeder->thread, NULL);
	session_share_free(feeder->share);
	source_close(feeder->env.source);
	notify_free(feeder->notifier);
	database_close(feeder->database);
	waker_free(feeder->waker);
	search_free(feeder->search);
	free(feeder->fencing.fences.items);
	heartbeat_free(&feeder->heartbeat);
	json_decref(feeder->env.campaigns.by_name);
	json_decref(feeder->env.to_cancel);
	json_decref(feeder->status.nodes);
	json_decref(feeder->recovery.unfinished);
	json_decref(feeder->recovery.unheard);
	pthread_mutex_destroy(&feeder->status.lock);
	config_release(feeder->env.config);
	config_release(feeder->first_config);
	free(feeder);
}

/* One cause, such as a missing table, stops several tasks. It is one problem, and `reason`. */
static void describe_failures(const struct feeder *feeder, json_t *problems, struct fault *reason)
{
	const char *name = feeder->env.settings->name;
	struct buffer causes = { 0 };

	for (enum task task = 0; task < TASK_COUNT; task++)
		if (!strstr(buffer_text(&causes), feeder->problems[task].text))
			buffer_format(&causes, "%s%s: %s", causes.length ? "; " : "",
			              tasks[task].name, feeder->problems[task].text);
	if (causes.length) {
		TEXT_COPY(reason->text, causes.bytes);
		problem_add(problems,
		            (struct problem){ "database_error", false, "database", name,
		                              .detail = causes.bytes },
		            "database %s: %s", name, causes.bytes);
	}
	buffer_free(&causes);
}

json_t *feeder_describe(struct feeder *feeder, json_t *problems, bool *working)
{
	const char *name = feeder->env.settings->name;
	json_t *description = database_describe(feeder->database);
	int64_t unwritten = 0;

	pthread_mutex_lock(&feeder->status.lock);
	struct fault reason = feeder->status.connection_problem.text[0]
	                              ? feeder->status.connection_problem
	                              : feeder->problems[TASK_HEARTBEAT];
	bool connected = feeder->status.connected;
	int64_t written = feeder->status.written_sequence;
	json_t *nodes = json_deep_copy(feeder->status.nodes);

	if (connected)
		describe_failures(feeder, problems, &reason);
	else
		problem_add(problems,
		            (struct problem){
				    reason.text[0] ? "database_down" : "database_connecting",
				    !reason.text[0], "database", name, .detail = reason.text },
		            "database %s is not in use: %s", name,
		            reason.text[0] ? reason.text : "connecting");
	feeder_status_describe_rows(&feeder->status, problems);
	database_limit_describe(&feeder->limit, problems);
	json_object_set_new(description, "standing_by_for",
	                    feeder->status.leader[0] ? json_text("%s", feeder->status.leader)
	                                             : json_null());
	*working |= connected && !feeder->problems[TASK_CLAIM].text[0] &&
	            !feeder->problems[TASK_RECONCILE].text[0];
	pthread_mutex_unlock(&feeder->status.lock);

	json_object_set_new(json_object_get(description, "pool"), "http_borrows",
	                    json_integer(session_share_total(feeder->share)));
	receive_describe(feeder->env.journal, name, problems);
	if (!journal_count_changes(feeder->env.journal, name, written, &unwritten))
		unwritten = 0;
	json_object_update_new(description,
	                       json_pack("{ss sb so sb sI sI so}", "name", name, "connected",
	                                 connected, "reason", json_text("%s", reason.text),
	                                 "listening", notify_listens(feeder->notifier), "held",
	                                 (json_int_t)source_held(feeder->env.source), "unwritten",
	                                 (json_int_t)unwritten, "nodes", nodes));
	return description;
}
