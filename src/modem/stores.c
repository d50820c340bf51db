#include "modem/stores.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

enum {
	LISTING_TIMEOUTS = 6, /* command time-outs */
	RARE_POLL = 4         /* check intervals */
};

#define SECOND_LOOK ((msec)500)

static const char *const names[STORE_COUNT] = { "SM", "ME", "SR" };

void stores_init(struct stores *stores, struct at *at, struct intake *intake)
{
	*stores = (struct stores){ .at = at, .intake = intake, .config = intake->config };
	for (int i = 0; i < STORE_COUNT; i++)
		stores->each[i].cued_at = NEVER;
}

static bool select_store(struct stores *stores, int store, struct at_reply *reply)
{
	char command[40];
	int length = snprintf(command, sizeof command, "AT+CPMS=\"%s\"", names[store]);

	for (int i = 1; i < stores->arguments; i++)
		length += snprintf(command + length, sizeof command - (size_t)length, ",\"%s\"",
		                   names[stores->home]);
	if (!at_ask(stores->at, command, "+CPMS", reply))
		return false;
	stores->selected = store;
	return true;
}

static bool choose_home(struct stores *stores)
{
	struct at_reply reply;

	for (stores->home = STORE_SM; stores->home <= STORE_ME; stores->home++)
		for (stores->arguments = 3; stores->arguments > 0; stores->arguments--)
			if (!stores->at->was_busy && select_store(stores, stores->home, &reply) &&
			    at_number(reply.text, 1) != 0)
				return true;
	return false;
}

void stores_set_up(struct stores *stores)
{
	at_tell(stores->at,
	        "AT+CPMS?"); /* quiets modems that nag until their stores are asked for */
	if (!choose_home(stores))
		stores->home = stores->selected = STORE_SM;
	stores->doomed_count = 0;
	stores->swept = stores->listed = false;
	for (int i = 0; i < STORE_COUNT; i++) {
		struct store *store = &stores->each[i];

		/* A store whose listing hung waits its turn, or it would hang the modem for good.
		 */
		if (!(store->refused && store->poll_at > clock_now()))
			store->poll_at = 0;
		store->refused = false;
		store->notice_count = 0;
	}
}

static bool is_reachable(const struct stores *stores, int store)
{
	return store == stores->home || stores->arguments > 0;
}

static void cue(struct stores *stores, int store, msec when)
{
	if (is_reachable(stores, store))
		stores->each[store].cued_at = least(stores->each[store].cued_at, when);
}

static void forget_notice(struct store *store, int index)
{
	for (size_t i = store->notice_count; i-- > 0;)
		if (store->notices[i] == index)
			store->notices[i] = store->notices[--store->notice_count];
}

static void note_slot(struct stores *stores, int store, int index)
{
	struct store *noted = &stores->each[store];

	cue(stores, store, 0);
	forget_notice(noted, index);
	if (index >= 0 && noted->notice_count < STORE_MAX_NOTICES)
		noted->notices[noted->notice_count++] = index;
}

static void take_notice(struct stores *stores, const char *line, bool of_report)
{
	char name[8];
	int store = stores->home;
	int index = at_number(line, 1);

	at_field(line, 0, name, sizeof name);
	for (int i = 0; i < STORE_COUNT; i++)
		if (text_alike(name, names[i]) && is_reachable(stores, i))
			store = i;
	stores->heard_any = true;
	if (!of_report && !stores->config->receive)
		return;
	note_slot(stores, store, index);
	if (of_report && !stores->reports_at_home && !stores->each[STORE_SR].refused)
		note_slot(stores, STORE_SR, index);
	stores->announced = true;
	stores->unannounced &= of_report;
}

static bool decodes_as(const char *hex, enum pdu_kind kind, struct sms_tpdu *tpdu)
{
	struct pdu pdu;
	struct fault why;

	return pdu_from_hex(hex, &pdu) && pdu_decode(&pdu, tpdu, &why) && tpdu->kind == kind;
}

static bool is_report(const char *hex)
{
	struct sms_tpdu tpdu;

	return decodes_as(hex, PDU_REPORT, &tpdu);
}

/* 0 unless it is part of a long message. */
static uint64_t piece_fingerprint(const char *hex)
{
	struct sms_tpdu tpdu;

	return decodes_as(hex, PDU_DELIVER, &tpdu) && tpdu.deliver.piece.total > 1
	               ? tpdu.fingerprint
	               : 0;
}

static void doom(struct stores *stores, int index, uint64_t piece)
{
	for (size_t i = 0; i < stores->doomed_count; i++)
		if (stores->doomed[i].index == index)
			return;
	if (stores->doomed_count == STORE_MAX_DOOMED)
		cue(stores, stores->selected, clock_now() + SECOND_LOOK);
	else if (index != AT_NO_INDEX)
		stores->doomed[stores->doomed_count++] =
			(struct doomed){ index, piece && stores->pieces++ ? piece : 0 };
}

static void take_pdu(struct stores *stores, const struct at_token *token)
{
	struct store *store = &stores->each[stores->selected];
	int index = token->index == AT_NO_INDEX ? stores->read_index : token->index;
	enum intake_verdict verdict =
		stores->failed ? INTAKE_FAILED : intake_stored(stores->intake, token->text);

	forget_notice(store, index);
	stores->failed = verdict == INTAKE_FAILED;
	if (verdict != INTAKE_SAVED)
		return;
	stores->saved++;
	stores->reports_at_home |= stores->selected == stores->home && is_report(token->text);
	doom(stores, index, piece_fingerprint(token->text));
}

void stores_hear(struct stores *stores, const struct at_token *token)
{
	if (token->kind == AT_STORED && stores->reading == READING)
		take_pdu(stores, token);
	else if (token->kind == AT_STORED && stores->reading == VERIFYING &&
	         piece_fingerprint(token->text) == stores->doomed[0].piece)
		stores->doomed[0].piece = 0;
	else if (token->kind == AT_ROUTED)
		stores->heard_any = true;
	else if (token->kind != AT_LINE)
		return;
	else if (at_named(token->text, "+CMTI") || at_named(token->text, "+CDSI"))
		take_notice(stores, token->text, at_named(token->text, "+CDSI"));
	else if (at_named(token->text, "^SMMEMFULL"))
		cue(stores, stores->home, clock_now() + SECOND_LOOK);
}

/* False if it went unanswered. */
static bool read_slots(struct stores *stores, const char *command, int index, msec timeout)
{
	struct at_request request = { .command = command, .timeout = timeout, .essential = true };
	struct at_reply reply;

	stores->reading = READING;
	stores->read_index = index;
	stores->saved = stores->pieces = 0;
	stores->failed = false;
	at_run(stores->at, &request, &reply);
	stores->reading = NOT_READING;
	stores->announced &= !stores->saved;
	if (stores->failed || reply.status == AT_UNANSWERED)
		stores->doomed_count = 0;
	if (stores->failed) {
		stores->each[stores->selected].notice_count = 0;
		cue(stores, stores->selected,
		    clock_now() + least(stores->config->check_interval, SECOND));
	}
	return reply.status != AT_UNANSWERED;
}

static msec poll_period(const struct stores *stores, int store)
{
	msec interval = stores->config->check_interval;

	if (stores->unannounced)
		return least(interval, store == stores->home ? SECOND : 5 * SECOND);
	return store == stores->home ? interval : RARE_POLL * interval;
}

static void give_up(struct stores *stores, int store)
{
	stores->each[store] = (struct store){
		.refused = true,
		.cued_at = NEVER,
		.poll_at = clock_now() + RARE_POLL * stores->config->check_interval,
	};
}

static void list_selected(struct stores *stores)
{
	struct store *store = &stores->each[stores->selected];
	bool expected = stores->announced || !stores->swept || stores->selected != stores->home;
	bool was_unannounced = stores->unannounced;

	store->cued_at = NEVER;
	/* 4 is "all": a listing marks messages as read, and a crash must hide none. */
	if (!read_slots(stores, "AT+CMGL=4", AT_NO_INDEX, LISTING_TIMEOUTS * stores->at->timeout)) {
		if (at_usable(stores->at) && stores->at->restart == AT_NO_RESTART)
			give_up(stores, stores->selected);
		return;
	}
	stores->swept |= stores->selected == stores->home;
	stores->unannounced |= stores->saved && !expected && store->cued_at == NEVER;
	/* Not at the first listing, as the notice may be just behind it. */
	if (was_unannounced && stores->unannounced && !stores->warned) {
		log_warning(
			"modem %s does not announce its messages on this port; polling for them",
			stores->at->name);
		stores->warned = true;
	}
	store->poll_at = clock_now() + poll_period(stores, stores->selected);
}

/* For stores that cannot be listed, or whose listing lags. */
static void read_noticed_slot(struct stores *stores)
{
	struct store *store = &stores->each[stores->selected];
	int index = store->notices[--store->notice_count];
	char command[32];

	snprintf(command, sizeof command, "AT+CMGR=%d", index);
	if (read_slots(stores, command, index, 0) && !stores->saved)
		cue(stores, stores->selected, clock_now() + SECOND_LOOK);
}

static void drop_first_doomed(struct stores *stores)
{
	stores->doomed_count--;
	memmove(stores->doomed, stores->doomed + 1, stores->doomed_count * sizeof *stores->doomed);
}

static void verify_one(struct stores *stores)
{
	char command[32];

	snprintf(command, sizeof command, "AT+CMGR=%d", stores->doomed[0].index);
	stores->reading = VERIFYING;
	at_tell(stores->at, command);
	stores->reading = NOT_READING;
	if (!stores->doomed[0].piece)
		return;
	drop_first_doomed(stores);
	cue(stores, stores->selected, clock_now() + SECOND_LOOK);
}

/* Refusal means that the slot is empty already, or the next listing will show it again. */
static void delete_one(struct stores *stores)
{
	char command[32];
	struct at_reply reply;

	snprintf(command, sizeof command, "AT+CMGD=%d", stores->doomed[0].index);
	drop_first_doomed(stores);
	if (!at_ask(stores->at, command, NULL, &reply) && reply.status == AT_UNANSWERED)
		stores->doomed_count = 0;
}

static void turn_to(struct stores *stores, int store)
{
	struct at_reply reply;

	if (select_store(stores, store, &reply)) {
		stores->each[store].refused = false;
	} else if (store == stores->home) {
		stores->at->restart = AT_MAYBE_RESTARTED;
	} else {
		give_up(stores, store);
	}
}

static msec due_of(const struct stores *stores, int store, bool polls)
{
	const struct store *looked_at = &stores->each[store];

	if (!polls || !is_reachable(stores, store))
		return looked_at->cued_at;
	return least(looked_at->cued_at, looked_at->poll_at);
}

static bool has_loose_ends(const struct stores *stores)
{
	return stores->doomed_count || stores->each[stores->selected].notice_count ||
	       stores->selected != stores->home || stores->announced;
}

msec stores_due(const struct stores *stores, bool polls)
{
	msec due = has_loose_ends(stores) ? 0 : NEVER;

	for (int i = 0; i < STORE_COUNT; i++)
		due = least(due, due_of(stores, i, polls));
	return due;
}

/* The next in turn, so that a busy store starves no other; the selected one if none is due. */
static int other_store_due(const struct stores *stores, bool polls)
{
	for (int step = 1; step < STORE_COUNT; step++) {
		int store = (stores->selected + step) % STORE_COUNT;

		if (due_of(stores, store, polls) <= clock_now())
			return store;
	}
	return stores->selected;
}

/* A notice led to nothing: the message may be in another store, or not be visible yet. */
static void look_again_soon(struct stores *stores)
{
	stores->announced = false;
	for (int i = 0; i < STORE_COUNT; i++)
		if (!stores->each[i].refused)
			cue(stores, i, clock_now() + SECOND_LOOK);
}

void stores_step(struct stores *stores, bool polls)
{
	bool due_here = due_of(stores, stores->selected, polls) <= clock_now();
	bool noticed_here = stores->each[stores->selected].notice_count > 0;
	int other = other_store_due(stores, polls);

	if (stores->doomed_count && stores->doomed[0].piece) {
		verify_one(stores);
	} else if (stores->doomed_count) {
		delete_one(stores);
	} else if (due_here && !(stores->listed && other != stores->selected)) {
		stores->listed = true;
		list_selected(stores);
	} else if (noticed_here && !due_here) {
		read_noticed_slot(stores);
	} else if (other != stores->selected) {
		stores->listed = false;
		cue(stores, other, 0);
		turn_to(stores, other);
	} else if (stores->selected != stores->home) {
		turn_to(stores, stores->home);
	} else if (stores->announced) {
		look_again_soon(stores);
	}
}
