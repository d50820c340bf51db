#include "gateway/gateway.h"

#include "base/log.h"
#include "base/thread.h"
#include "base/version.h"
#include "base/watchdog.h"
#include "config/reload.h"
#include "feeder/feeder.h"
#include "gateway/credit.h"
#include "gateway/group_commit.h"
#include "gateway/node.h"
#include "gateway/worker.h"
#include "journal/history.h"
#include "journal/notices.h"

#include <stdio.h>

static const msec TICK = 200;
static const msec LONGEST_TICK = 30 * SECOND;
static const msec LONGEST_RELOAD = HOUR;

static struct thread_set thread_set_new(struct config *config)
{
	return (struct thread_set){ config_hold(config),
		                    memory_new(config->modem_count, sizeof(struct worker *)),
		                    memory_new(config->database_count, sizeof(struct feeder *)) };
}

/* Modems first, so that the feeders can write their last results. */
static void thread_set_stop(struct thread_set *threads)
{
	const struct config *config = threads->config;

	for (size_t i = 0; i < config->modem_count; i++)
		if (threads->workers[i])
			worker_retire(threads->workers[i], config->service.stop_timeout);
	for (size_t i = 0; i < config->modem_count; i++)
		if (threads->workers[i])
			worker_join(threads->workers[i]);
	for (size_t i = 0; i < config->database_count; i++)
		if (threads->feeders[i])
			feeder_retire(threads->feeders[i]);
	for (size_t i = 0; i < config->database_count; i++)
		if (threads->feeders[i])
			feeder_join(threads->feeders[i]);
	free(threads->workers);
	free(threads->feeders);
	config_release(threads->config);
}

static void pause_key(const char *modem, char key[static NAME_SIZE + 16])
{
	snprintf(key, NAME_SIZE + 16, "paused %s", modem ? modem : "*");
}

/* If the journal cannot say, nothing can be sent anyway. */
static bool is_paused(struct gateway *gateway, const char *modem)
{
	char key[NAME_SIZE + 16];
	char value[4];

	pause_key(modem, key);
	return journal_recall(gateway->journal, key, value, sizeof value) && value[0];
}

static struct feeder **same_feeder(const struct thread_set *threads,
                                   const struct database_config *wanted)
{
	for (size_t i = 0; i < threads->config->database_count; i++)
		if (threads->feeders[i] &&
		    text_equal(threads->config->databases[i].name, wanted->name) &&
		    config_same_database(feeder_settings(threads->feeders[i]), wanted))
			return &threads->feeders[i];
	return NULL;
}

static struct worker **same_worker(const struct thread_set *threads,
                                   const struct modem_config *wanted)
{
	for (size_t i = 0; i < threads->config->modem_count; i++)
		if (threads->workers[i] &&
		    text_equal(threads->config->modems[i].name, wanted->name) &&
		    config_same_modem(worker_settings(threads->workers[i]), wanted))
			return &threads->workers[i];
	return NULL;
}

/* Opens the databases that `threads` does not serve yet. This is all that can still go wrong. */
static struct database **open_databases(const struct thread_set *threads,
                                        const struct config *config, struct fault *why)
{
	struct database **databases = memory_new(config->database_count, sizeof(struct database *));

	for (size_t i = 0; i < config->database_count; i++) {
		if (same_feeder(threads, &config->databases[i]) ||
		    (databases[i] = database_open(&config->databases[i], why)))
			continue;
		fault_prefix(why, "[database %s]", config->databases[i].name);
		while (i-- > 0)
			if (databases[i])
				database_close(databases[i]);
		free(databases);
		return NULL;
	}
	return databases;
}

/* Moves the threads whose settings are the same to a new set, and returns the rest. */
static struct thread_set swap_threads(struct gateway *gateway, struct config *config)
{
	struct thread_set next = thread_set_new(config);

	pthread_rwlock_wrlock(&gateway->threads_lock);
	struct thread_set old = gateway->threads;
	for (size_t i = 0; i < config->modem_count; i++) {
		struct worker **same = same_worker(&old, &config->modems[i]);

		if (same) {
			next.workers[i] = *same;
			*same = NULL;
		}
	}
	for (size_t i = 0; i < config->database_count; i++) {
		struct feeder **same = same_feeder(&old, &config->databases[i]);

		if (same) {
			next.feeders[i] = *same;
			*same = NULL;
		}
	}
	gateway->threads = next;
	pthread_rwlock_unlock(&gateway->threads_lock);
	return old;
}

static bool apply(struct gateway *gateway, struct config *config, struct fault *why)
{
	struct thread_set *threads = &gateway->threads;
	struct database **databases = open_databases(threads, config, why);

	if (!databases)
		return false;
	/* Before anything is sent, so that a new webhook misses nothing. */
	if (!journal_keep_subscribers(gateway->journal, config) ||
	    !journal_start_tallies(gateway->journal))
		log_warning("the journal cannot be written");
	struct thread_set stopping = swap_threads(gateway, config);
	log_set_level((enum log_level)config->service.log_level);
	/* First, so that nothing more is received for a database that is leaving. */
	scheduler_configure(gateway->scheduler, config);
	thread_set_stop(&stopping);

	pthread_rwlock_wrlock(&gateway->threads_lock);
	for (size_t i = 0; i < config->database_count; i++)
		if (databases[i])
			threads->feeders[i] =
				feeder_start(gateway->scheduler, gateway->journal, config,
			                     &config->databases[i], databases[i]);
	for (size_t i = 0; i < config->modem_count; i++)
		if (!threads->workers[i])
			threads->workers[i] = worker_start(
				gateway->scheduler, gateway->journal, config, &config->modems[i],
				is_paused(gateway, config->modems[i].name));
	pthread_rwlock_unlock(&gateway->threads_lock);
	free(databases);
	return true;
}

static void *tick(void *context)
{
	struct gateway *gateway = context;

	while (!wait_for(NO_HANDLE, 0, gateway->stop_ticking, deadline_after(TICK))) {
		watchdog_check_in("the journal and the scheduler", LONGEST_TICK);
		journal_flush(gateway->journal);
		scheduler_tick(gateway->scheduler);
	}
	watchdog_leave();
	return NULL;
}

struct gateway *gateway_start(struct config *config, struct fault *why)
{
	const struct sending_config *sending = &config->sending;
	int tries_in_doubt = sending->on_doubt == DOUBT_RESEND ? sending->max_attempts : 0;
	struct journal *journal = journal_open(config->service.state_dir, tries_in_doubt, why);

	if (!journal)
		return NULL;
	struct gateway *gateway = memory_new(1, sizeof *gateway);
	gateway->journal = journal;
	gateway->scheduler = scheduler_new(journal, config);
	gateway->threads = thread_set_new(config);
	gateway->started_at = clock_now();
	gateway->stop_ticking = waker_new();
	pthread_mutex_init(&gateway->reloading, NULL);
	pthread_rwlock_init(&gateway->threads_lock, NULL);
	scheduler_pause(gateway->scheduler, NULL, is_paused(gateway, NULL));
	gateway->committer = committer_new(gateway);
	gateway->credit = credit_start(gateway);
	gateway->ticker = thread_start("ticker", tick, gateway);
	if (apply(gateway, config, why)) {
		log_info("smsbridge %s runs as node %s, with %zu modem(s) and %zu database(s)",
		         SMSBRIDGE_VERSION, journal_node(journal), config->modem_count,
		         config->database_count);
		return gateway;
	}
	gateway_stop(gateway);
	return NULL;
}

/* Leaves a set without threads, in which a credit check finds no worker. */
static void stop_threads(struct gateway *gateway)
{
	pthread_rwlock_wrlock(&gateway->threads_lock);
	struct thread_set running = gateway->threads;
	gateway->threads = thread_set_new(running.config);
	pthread_rwlock_unlock(&gateway->threads_lock);
	thread_set_stop(&running);
}

void gateway_stop(struct gateway *gateway)
{
	committer_free(gateway->committer);
	/* A check that waits for its reply ends with its modem's worker. */
	credit_retire(gateway->credit);
	stop_threads(gateway);
	credit_join(gateway->credit);
	thread_set_stop(&gateway->threads);
	waker_wake(gateway->stop_ticking);
	pthread_join(gateway->ticker, NULL);
	waker_free(gateway->stop_ticking);
	scheduler_free(gateway->scheduler);
	journal_close(gateway->journal);
	pthread_rwlock_destroy(&gateway->threads_lock);
	pthread_mutex_destroy(&gateway->reloading);
	free(gateway);
}

bool gateway_failed(struct gateway *gateway, struct fault *why)
{
	bool damaged = false;

	if (!journal_trouble(gateway->journal, &damaged, why) || !damaged)
		return false;
	fault_prefix(why, "the journal is damaged, and will be set aside at the next start");
	return true;
}

bool gateway_reload(struct gateway *gateway, struct fault *why)
{
	pthread_mutex_lock(&gateway->reloading);
	watchdog_check_in("reloading", LONGEST_RELOAD);
	const struct config *running = gateway->threads.config;
	const char *waiting = NULL;
	struct config *next = running->path ? config_load_again(running, &waiting, why) : NULL;

	if (!running->path)
		fault_format(why, "this configuration came from no file");
	bool applied = next && apply(gateway, next, why);
	watchdog_leave();
	pthread_mutex_unlock(&gateway->reloading);
	if (next)
		config_release(next);
	if (!applied) {
		log_error("the old configuration stays: %s", why->text);
		return false;
	}
	log_info("the configuration was reloaded");
	if (waiting) {
		fault_format(why, "a change to %s needs a restart; the rest was applied", waiting);
		log_warning("%s", why->text);
	}
	return !waiting;
}

static bool set_pause(struct gateway *gateway, const char *modem, bool paused, struct fault *why)
{
	char key[NAME_SIZE + 16];

	pause_key(modem, key);
	if (is_paused(gateway, modem) != paused &&
	    !journal_remember(gateway->journal, key, paused ? "yes" : ""))
		return fault_set(why, "the journal cannot be written");
	scheduler_pause(gateway->scheduler, modem, paused);
	return true;
}

bool gateway_pause(struct gateway *gateway, const char *modem, bool paused, struct fault *why)
{
	pthread_mutex_lock(&gateway->reloading);
	const struct config *config = gateway->threads.config;
	const struct modem_config *named = modem ? config_modem(config, modem) : NULL;
	bool done = modem && !named ? fault_set(why, "there is no modem named '%s'", modem)
	                            : set_pause(gateway, named ? named->name : NULL, paused, why);

	if (done)
		log_info("%s%s %s", named ? "modem " : "sending", named ? named->name : "",
		         paused ? "is paused" : "is resumed");
	pthread_mutex_unlock(&gateway->reloading);
	return done;
}

/* A request can take long, so it holds its worker and not the lock, which a reload needs. */
static struct worker *hold_worker(struct gateway *gateway, const char *name, struct fault *why)
{
	const struct thread_set *threads = &gateway->threads;

	pthread_rwlock_rdlock(&gateway->threads_lock);
	const struct modem_config *modem = config_modem(threads->config, name);
	struct worker *worker = modem ? threads->workers[modem - threads->config->modems] : NULL;
	if (worker)
		worker_hold(worker);
	pthread_rwlock_unlock(&gateway->threads_lock);
	if (!worker)
		fault_format(why,
		             modem ? "modem %s is being reconfigured; try again"
		                   : "there is no modem named '%s'",
		             name);
	return worker;
}

bool gateway_reset(struct gateway *gateway, const char *modem, struct fault *why)
{
	struct worker *worker = hold_worker(gateway, modem, why);

	if (!worker)
		return false;
	worker_reset(worker);
	worker_release(worker);
	return true;
}

bool gateway_ussd(struct gateway *gateway, const char *modem, const char *code,
                  struct ussd_reply *reply, struct fault *why)
{
	struct worker *worker = hold_worker(gateway, modem, why);
	bool answered = worker && worker_dial(worker, code, reply, why);

	if (worker)
		worker_release(worker);
	return answered;
}

bool gateway_free_store(struct gateway *gateway, const char *modem, bool unreadable, int *deleted,
                        struct fault *why)
{
	struct worker *worker = hold_worker(gateway, modem, why);
	bool done = worker && worker_free_store(worker, unreadable, deleted, why);

	if (worker)
		worker_release(worker);
	return done;
}

struct config *gateway_config(struct gateway *gateway)
{
	return scheduler_config(gateway->scheduler);
}

struct journal *gateway_journal(struct gateway *gateway)
{
	return gateway->journal;
}

/* Call with threads_lock held. */
static struct feeder *feeder_named(const struct thread_set *threads, const char *name)
{
	const struct database_config *database = config_database(threads->config, name);

	return database ? threads->feeders[database - threads->config->databases] : NULL;
}

bool gateway_borrow(struct gateway *gateway, const char *database, struct shared_session *shared)
{
	*shared = (struct shared_session){ .session.status = DB_BUSY };
	pthread_rwlock_rdlock(&gateway->threads_lock);
	struct feeder *feeder = feeder_named(&gateway->threads, database);
	if (feeder)
		shared_session_reserve(shared, feeder_session_share(feeder));
	pthread_rwlock_unlock(&gateway->threads_lock);
	return feeder ? shared_session_begin(shared)
	              : fault_set(&shared->session.why, "it is being reconfigured");
}

int64_t gateway_written_sequence(struct gateway *gateway, const char *database)
{
	pthread_rwlock_rdlock(&gateway->threads_lock);
	struct feeder *feeder = feeder_named(&gateway->threads, database);
	int64_t written = feeder ? feeder_written_sequence(feeder) : 0;
	pthread_rwlock_unlock(&gateway->threads_lock);
	return written;
}

void gateway_ask_for_check(struct gateway *gateway, const char *database)
{
	pthread_rwlock_rdlock(&gateway->threads_lock);
	struct feeder *feeder = feeder_named(&gateway->threads, database);
	if (feeder)
		feeder_ask_for_check(feeder);
	pthread_rwlock_unlock(&gateway->threads_lock);
}

bool gateway_checked_since(struct gateway *gateway, const char *database, int64_t micros)
{
	pthread_rwlock_rdlock(&gateway->threads_lock);
	struct feeder *feeder = feeder_named(&gateway->threads, database);
	bool checked = feeder && feeder_checked_since(feeder, micros);
	pthread_rwlock_unlock(&gateway->threads_lock);
	return checked;
}
