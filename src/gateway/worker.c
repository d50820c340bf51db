#include "base/log.h"
#include "base/watchdog.h"
#include "gateway/worker_state.h"
#include "journal/pin_tries.h"
#include "journal/spending.h"
#include "modem/driver.h"
#include "smpp/driver.h"

/* Something that another thread wants done on the modem, and waits for. */
struct request {
	bool (*run)(const struct worker *worker, void *context, struct fault *why);
	void *context;
	struct fault *why;
	bool scheduled; /* no operator waits for it */
	bool taken;
	bool done;
	bool succeeded;
};

static void count_spending(void *meter, msec at, int parts)
{
	meter_add(meter, at, parts);
}

static void look_up_sim(struct worker *worker)
{
	struct meter meter = { 0 };

	if (!journal_sim(worker->journal, worker->sim_name, worker->account, &worker->sim,
	                 (struct spending_reader){ count_spending, &meter }))
		log_debug("modem %s: its SIM waits for the journal", worker->settings->name);
	channel_slot_note_sim(worker->slot, worker->sim, &meter);
}

static void on_changed(void *owner, const struct channel_info *info)
{
	struct worker *worker = owner;

	if (info->sim[0] && !text_equal(info->sim, worker->sim_name)) {
		TEXT_COPY(worker->sim_name, info->sim);
		TEXT_COPY(worker->account, info->account);
		look_up_sim(worker);
	}
	channel_slot_note_info(worker->slot, info);
}

static bool on_remember(void *owner, const char *key, const char *value, struct fault *why)
{
	const struct worker *worker = owner;

	return pin_tries_write(worker->journal, worker->config->service.state_dir, key, value, why);
}

static bool on_recall(void *owner, const char *key, char *value, size_t size, struct fault *why)
{
	const struct worker *worker = owner;

	return pin_tries_read(worker->journal, worker->config->service.state_dir, key, value, size,
	                      why);
}

static void serve_request(struct worker *worker)
{
	pthread_mutex_lock(&worker->lock);
	struct request *request = worker->request;
	if (request)
		request->taken = true;
	pthread_mutex_unlock(&worker->lock);
	if (!request)
		return;
	worker->will_commit = false;
	journal_flush(worker->journal);
	request->succeeded = request->run(worker, request->context, request->why);
	pthread_mutex_lock(&worker->lock);
	request->done = true;
	worker->request = NULL;
	pthread_cond_broadcast(&worker->changed);
	pthread_mutex_unlock(&worker->lock);
}

static void *work(void *context)
{
	struct worker *worker = context;
	const struct modem_config *settings = worker->settings;

	for (;;) {
		watchdog_check_in(settings->name, 3 * settings->send_timeout +
		                                          100 * settings->command_timeout +
		                                          5 * MINUTE);
		if (worker->sim_name[0] && !worker->sim)
			look_up_sim(worker);
		if (atomic_exchange(&worker->reset_wanted, false))
			worker->driver->reset(worker->channel);
		serve_request(worker);

		bool retired = worker->retiring && !channel_slot_has_work(worker->slot);
		struct deadline until = worker_submit_parts(worker);

		/* Results are committed with the next parts' record, or here. */
		if (!worker->will_commit &&
		    (worker->has_deferred || !worker->settings->smpp || retired)) {
			worker->has_deferred = false;
			journal_flush(worker->journal);
		}
		/* A link's window is filled first, so that the log is written while it waits. */
		bool fills_first = worker->will_commit && settings->smpp;
		if (fills_first)
			worker->driver->poll(worker->channel, deadline_after(0));
		channel_slot_log_sent(worker->slot);
		if (retired && !worker->will_commit)
			break;
		if (!fills_first)
			worker->driver->poll(worker->channel, until);
	}
	if (worker->driver->stop)
		worker->driver->stop(worker->channel);
	watchdog_leave();
	pthread_mutex_lock(&worker->lock);
	worker->stopped = true;
	pthread_cond_broadcast(&worker->changed);
	pthread_mutex_unlock(&worker->lock);
	return NULL;
}

static void wake(void *context)
{
	const struct worker *worker = context;

	worker->driver->wake(worker->channel);
}

struct worker *worker_start(struct scheduler *scheduler, struct journal *journal,
                            struct config *config, const struct modem_config *modem, bool paused)
{
	struct worker *worker = memory_new(1, sizeof *worker);

	worker->scheduler = scheduler;
	worker->journal = journal;
	worker->config = config_hold(config);
	worker->settings = modem;
	worker->driver = modem->smpp ? &smpp_channel : &modem_channel;
	worker->events = (struct channel_events){ worker, .changed = on_changed,
		                                  .remember = on_remember, .recall = on_recall };

	struct channel_traits traits = worker->driver->traits(modem);
	worker_sending_open(worker, traits.window);
	worker_receiving_open(worker);
	pthread_mutex_init(&worker->lock, NULL);
	condition_init(&worker->changed);
	worker->slot = channel_slot_open(scheduler, modem, traits, paused, wake, worker);
	worker->channel = worker->driver->open(modem, &worker->events);
	worker->thread = thread_start(modem->name, work, worker);
	return worker;
}

const struct modem_config *worker_settings(const struct worker *worker)
{
	return worker->settings;
}

static bool operator_waits(struct worker *worker)
{
	pthread_mutex_lock(&worker->lock);
	bool waits = worker->request && !worker->request->scheduled;
	pthread_mutex_unlock(&worker->lock);
	return waits;
}

void worker_retire(struct worker *worker, msec grace)
{
	worker->grace = deadline_after(grace);
	channel_slot_retire(worker->slot, deadline_after(grace / 2));
	/* Nothing else is worth waiting for, however stuck the modem is. */
	if (!channel_slot_has_work(worker->slot) && !operator_waits(worker))
		worker->grace = deadline_sooner(worker->grace, deadline_after(SECOND));
	worker->retiring = true;
	wake(worker);
}

void worker_join(struct worker *worker)
{
	pthread_mutex_lock(&worker->lock);
	while (!worker->stopped && condition_wait(&worker->changed, &worker->lock, worker->grace))
		continue;
	pthread_mutex_unlock(&worker->lock);
	channel_slot_retire(worker->slot, deadline_after(0));
	worker->driver->abandon(worker->channel);
	pthread_join(worker->thread, NULL);
	pthread_mutex_lock(&worker->lock);
	while (worker->holders)
		pthread_cond_wait(&worker->changed, &worker->lock);
	pthread_mutex_unlock(&worker->lock);

	channel_slot_note_info(worker->slot, &(struct channel_info){ .state = CHANNEL_ABSENT });
	worker->driver->close(worker->channel);
	channel_slot_close(worker->slot);
	config_release(worker->config);
	pthread_cond_destroy(&worker->changed);
	pthread_mutex_destroy(&worker->lock);
	worker_sending_close(worker);
	free(worker->held_reports);
	free(worker);
}

void worker_hold(struct worker *worker)
{
	pthread_mutex_lock(&worker->lock);
	worker->holders++;
	pthread_mutex_unlock(&worker->lock);
}

void worker_release(struct worker *worker)
{
	pthread_mutex_lock(&worker->lock);
	worker->holders--;
	pthread_cond_broadcast(&worker->changed);
	pthread_mutex_unlock(&worker->lock);
}

void worker_reset(struct worker *worker)
{
	if (!worker->driver->reset)
		return;
	worker->reset_wanted = true;
	wake(worker);
}

static bool ask(struct worker *worker, struct request request)
{
	struct deadline by = deadline_after(30 * SECOND);

	pthread_mutex_lock(&worker->lock);
	bool queued = !worker->request;
	if (queued) {
		worker->request = &request;
		wake(worker);
	}
	/* Once taken, it ends by the channel's own deadlines. */
	while (queued && !request.done && !worker->stopped &&
	       (request.taken || !deadline_passed(by)))
		condition_wait(&worker->changed, &worker->lock, deadline_after(SECOND));
	if (worker->request == &request)
		worker->request = NULL;
	pthread_mutex_unlock(&worker->lock);
	if (!queued)
		return fault_set(request.why, "another request to this modem is in progress");
	return request.done ? request.succeeded
	                    : fault_set(request.why, "the modem is busy; try again");
}

struct dialling {
	const char *code;
	struct ussd_reply *reply;
};

static bool dial(const struct worker *worker, void *context, struct fault *why)
{
	const struct dialling *dialling = context;

	dialling->reply->stopping = &worker->retiring;
	return worker->driver->ussd(worker->channel, dialling->code, dialling->reply, why);
}

bool worker_dial(struct worker *worker, const char *code, struct ussd_reply *reply,
                 struct fault *why)
{
	if (!worker->driver->ussd)
		return fault_set(why, "this kind of modem has no USSD");
	return ask(worker, (struct request){ dial, &(struct dialling){ code, reply }, why,
	                                     .scheduled = reply->scheduled });
}

struct store_freeing {
	bool unreadable;
	int deleted;
};

static bool free_store(const struct worker *worker, void *context, struct fault *why)
{
	struct store_freeing *freeing = context;

	return worker->driver->free_store(worker->channel, freeing->unreadable, &freeing->deleted,
	                                  why);
}

bool worker_free_store(struct worker *worker, bool unreadable, int *deleted, struct fault *why)
{
	struct store_freeing freeing = { unreadable, 0 };

	if (!worker->driver->free_store)
		return fault_set(why, "this kind of modem has no store");

	bool done = ask(worker, (struct request){ free_store, &freeing, .why = why });
	*deleted = freeing.deleted;
	return done;
}
