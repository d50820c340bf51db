#include "gateway/credit.h"

#include "base/log.h"
#include "base/problem.h"
#include "base/text.h"
#include "gateway/node.h"
#include "scheduler/outlook.h"

#include <stdatomic.h>

enum {
	NOTE_SIZE = 2048,
	MOST_DOUBLINGS = 10
};

static const msec LOOK_PERIOD = SECOND;
static const msec FIRST_RETRY = 5 * MINUTE;
static const msec POSTPONEMENT = 5 * SECOND;

/* What is known of the SIM that was last seen in one modem. Times are on the steady clock. */
struct balance {
	struct balance *next;
	char modem[NAME_SIZE];
	char sim[NAME_SIZE];
	int64_t parts_then; /* that the modem had sent at the last try */
	msec not_before;

	/* These are in the journal. */
	double amount;
	json_int_t read_at; /* 0 if the amount is not known */
	json_int_t tried_at;
	json_int_t settings; /* a fingerprint of those that the last try used */
	int failures;        /* in a row */
	int outcome;         /* enum credit_outcome, of the last try */
	struct fault why;
};

struct credit {
	struct gateway *gateway;
	pthread_t thread;
	struct waker *stop;
	_Atomic bool stopping;

	pthread_mutex_t checking; /* held for a whole check, and by whoever changes a balance */
	pthread_mutex_t lock;     /* held as well while it is changed */
	struct balance *balances;
};

static json_int_t fingerprint(const struct credit_settings *settings)
{
	struct buffer text = { 0 };

	buffer_format(&text, "%s\n%s\n%d", settings->ussd, settings->pattern,
	              settings->decimal_mark);
	for (size_t i = 0; i < settings->answers.count; i++)
		buffer_format(&text, "\n%s", settings->answers.items[i]);

	uint64_t hash = text_hash(text.bytes, text.length);
	buffer_free(&text);
	return (json_int_t)(hash >> 1);
}

#define NOTE_FORMAT "{sf sI sI sI si si ss}"

static bool recall(struct credit *credit, struct balance *balance)
{
	char *key = text_format("credit %s", balance->sim);
	char text[NOTE_SIZE];
	bool read = journal_recall(credit->gateway->journal, key, text, sizeof text);
	json_t *note = read ? json_loads(text, 0, NULL) : NULL;
	const char *why = "";

	json_unpack(note, NOTE_FORMAT, "amount", &balance->amount, "read_at", &balance->read_at,
	            "tried_at", &balance->tried_at, "settings", &balance->settings, "failures",
	            &balance->failures, "outcome", &balance->outcome, "why", &why);
	TEXT_COPY(balance->why.text, why);
	json_decref(note);
	free(key);
	return read;
}

static bool remember(struct credit *credit, const struct balance *balance)
{
	char *key = text_format("credit %s", balance->sim);
	json_t *why = json_text("%s", balance->why.text);
	json_t *note = json_pack(NOTE_FORMAT, "amount", balance->amount, "read_at",
	                         balance->read_at, "tried_at", balance->tried_at, "settings",
	                         balance->settings, "failures", balance->failures, "outcome",
	                         balance->outcome, "why", json_string_value(why));
	char *text = json_dumps(note, JSON_COMPACT);
	bool written = text && journal_remember(credit->gateway->journal, key, text);

	free(text);
	json_decref(note);
	json_decref(why);
	free(key);
	return written;
}

static struct balance *find(const struct credit *credit, const char *modem)
{
	struct balance *balance = credit->balances;

	while (balance && !text_alike(balance->modem, modem))
		balance = balance->next;
	return balance;
}

static void publish(struct credit *credit, const struct balance *balance)
{
	pthread_mutex_lock(&credit->lock);
	struct balance *place = find(credit, balance->modem);
	struct balance *next = place ? place->next : credit->balances;

	if (!place)
		credit->balances = place = memory_new(1, sizeof *place);
	*place = *balance;
	place->next = next;
	pthread_mutex_unlock(&credit->lock);
}

/* Copies the balance of the SIM that is in the modem now. False if the journal cannot be read. */
static bool look_up(struct credit *credit, const char *modem, const struct sim_use *use,
                    struct balance *balance)
{
	const struct balance *known = find(credit, modem);

	if (known && text_equal(known->sim, use->sim)) {
		*balance = *known;
		return true;
	}
	*balance = (struct balance){ .parts_then = use->parts_sent };
	TEXT_COPY(balance->modem, modem);
	TEXT_COPY(balance->sim, use->sim);
	if (!recall(credit, balance))
		return false;
	publish(credit, balance);
	return true;
}

static bool is_due(const struct balance *balance, const struct credit_settings *settings,
                   const struct sim_use *use)
{
	msec age = clock_steady() - balance->tried_at;
	msec period = settings->interval;

	if (balance->failures)
		period = least(period, FIRST_RETRY << least(balance->failures - 1, MOST_DOUBLINGS));
	if (clock_steady() < balance->not_before)
		return false;
	return balance->settings != fingerprint(settings) || age < 0 || age >= period ||
	       (settings->after_parts && !balance->failures &&
	        use->parts_sent - balance->parts_then >= settings->after_parts);
}

static void take_result(struct balance *balance, const struct credit_check *check)
{
	balance->outcome = (int)check->outcome;
	if (check->outcome != CREDIT_READ) {
		balance->why = check->why;
		log_warning("modem %s: its credit cannot be checked: %s", balance->modem,
		            check->why.text);
		return;
	}
	balance->amount = check->amount;
	balance->read_at = clock_steady();
	balance->failures = 0;
	balance->why.text[0] = '\0';
	log_info("modem %s: its credit is %.15g", balance->modem, check->amount);
}

/* The try is first noted as failed, so that a service which keeps crashing stops dialling. */
static struct credit_check check_balance(struct credit *credit, const struct modem_config *modem,
                                         const struct sim_use *use, struct balance before)
{
	struct credit_check check = { CREDIT_POSTPONED,
		                      .why = { "the journal cannot be written" } };
	struct balance after = before;
	struct sim_use then;

	after.tried_at = clock_steady();
	after.settings = fingerprint(&modem->credit);
	after.failures++;
	after.parts_then = use->parts_sent;
	if (remember(credit, &after))
		check = credit_check_run(credit->gateway, modem, &credit->stopping);
	if (outlook_sim_use(credit->gateway->scheduler, modem->name, &then) &&
	    !text_equal(then.sim, use->sim)) {
		check.outcome = CREDIT_POSTPONED;
		fault_format(&check.why, "the SIM was changed meanwhile");
	}
	if (check.outcome == CREDIT_POSTPONED) {
		after = before;
		after.not_before = clock_steady() + POSTPONEMENT;
	} else {
		take_result(&after, &check);
	}
	if (!remember(credit, &after))
		log_debug("modem %s: its credit is not in the journal", modem->name);
	publish(credit, &after);
	return check;
}

static void check_if_due(struct credit *credit, const struct modem_config *modem)
{
	struct balance balance;
	struct sim_use use;

	pthread_mutex_lock(&credit->checking);
	if (outlook_sim_use(credit->gateway->scheduler, modem->name, &use) &&
	    look_up(credit, modem->name, &use, &balance) &&
	    is_due(&balance, &modem->credit, &use)) {
		struct credit_check check = check_balance(credit, modem, &use, balance);

		buffer_free(&check.reply);
	}
	pthread_mutex_unlock(&credit->checking);
}

static void *watch(void *context)
{
	struct credit *credit = context;

	while (!wait_for(NO_HANDLE, 0, credit->stop, deadline_after(LOOK_PERIOD))) {
		struct config *config = gateway_config(credit->gateway);

		for (size_t i = 0; i < config->modem_count && !credit->stopping; i++)
			if (config->modems[i].credit.ussd)
				check_if_due(credit, &config->modems[i]);
		config_release(config);
	}
	return NULL;
}

struct credit *credit_start(struct gateway *gateway)
{
	struct credit *credit = memory_new(1, sizeof *credit);

	credit->gateway = gateway;
	credit->stop = waker_new();
	pthread_mutex_init(&credit->checking, NULL);
	pthread_mutex_init(&credit->lock, NULL);
	credit->thread = thread_start("credit", watch, credit);
	return credit;
}

void credit_retire(struct credit *credit)
{
	credit->stopping = true;
	waker_wake(credit->stop);
}

void credit_join(struct credit *credit)
{
	pthread_join(credit->thread, NULL);
	for (struct balance *next = NULL; credit->balances; credit->balances = next) {
		next = credit->balances->next;
		free(credit->balances);
	}
	waker_free(credit->stop);
	pthread_mutex_destroy(&credit->checking);
	pthread_mutex_destroy(&credit->lock);
	free(credit);
}

static bool check_now(struct credit *credit, const struct modem_config *modem,
                      struct credit_check *check, struct fault *why)
{
	struct balance balance;
	struct sim_use use;

	if (!outlook_sim_use(credit->gateway->scheduler, modem->name, &use))
		return fault_set(why, "the modem is not ready");
	if (!look_up(credit, modem->name, &use, &balance))
		return fault_set(why, "the journal cannot be read");
	*check = check_balance(credit, modem, &use, balance);
	if (check->outcome == CREDIT_READ || check->outcome == CREDIT_UNREADABLE)
		return true;
	buffer_free(&check->reply);
	*why = check->why;
	return false;
}

bool gateway_check_credit(struct gateway *gateway, const char *modem, struct credit_check *check,
                          struct fault *why)
{
	struct config *config = gateway_config(gateway);
	const struct modem_config *settings = config_modem(config, modem);
	bool checked = false;

	pthread_mutex_lock(&gateway->credit->checking);
	if (settings && settings->credit.ussd)
		checked = check_now(gateway->credit, settings, check, why);
	else
		fault_format(why,
		             settings ? "modem %s has no credit_ussd"
		                      : "there is no modem named '%s'",
		             modem);
	pthread_mutex_unlock(&gateway->credit->checking);
	config_release(config);
	return checked;
}

static json_t *describe(const struct balance *balance, const struct modem_config *modem,
                        json_t *problems)
{
	double low_at = credit_low_amount(&modem->credit);
	msec age = greatest(clock_steady() - balance->read_at, 0);
	bool known = balance->read_at;
	bool low = known && balance->amount <= low_at;

	if (low)
		problem_add(problems,
		            (struct problem){ "credit_low", true, "modem", .name = modem->name },
		            "modem %s is low on credit: it has %.15g, and credit_low is %.15g",
		            modem->name, balance->amount, low_at);
	if (balance->outcome != CREDIT_READ)
		problem_add(problems,
		            (struct problem){
				    balance->outcome == CREDIT_UNREADABLE ? "credit_unreadable"
									  : "credit_unanswered",
				    true, "modem", modem->name, .detail = balance->why.text },
		            "modem %s: its credit cannot be checked: %s", modem->name,
		            balance->why.text);
	return json_pack("{so so so sf so}", "amount",
	                 known ? json_real(balance->amount) : json_null(), "checked_at",
	                 json_stamp(known ? clock_wall() - age : 0), "age_seconds",
	                 known ? json_integer(age / SECOND) : json_null(), "low_at", low_at, "low",
	                 known ? json_boolean(low) : json_null());
}

void credit_describe(struct credit *credit, const struct config *config, json_t *modems,
                     json_t *problems)
{
	static const struct balance unknown = { .outcome = CREDIT_READ };

	pthread_mutex_lock(&credit->lock);
	for (size_t i = 0; i < json_array_size(modems); i++) {
		json_t *entry = json_array_get(modems, i);
		const struct modem_config *modem =
			config_modem(config, json_text_at(entry, "name"));
		const struct balance *balance = modem ? find(credit, modem->name) : NULL;
		const char *iccid = json_text_at(entry, "iccid");

		if (!balance || (*iccid && !text_equal(iccid, balance->sim)))
			balance = &unknown;
		json_object_set_new(entry, "credit",
		                    modem && modem->credit.ussd ? describe(balance, modem, problems)
		                                                : json_null());
	}
	pthread_mutex_unlock(&credit->lock);
}
