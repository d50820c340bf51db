#include "modem/storage.h"

#include "base/text.h"

#include <stdio.h>

enum {
	ALL_ARGUMENTS = 3 /* the third names the store that messages arrive in */
};

const char *const store_names[STORE_COUNT] = { "SM", "ME", "SR" };

/* Huawei's, SIMCom's, Quectel's and Siemens' */
static const char *const full_notices[] = { "^SMMEMFULL", "+SMS FULL", "+QIND: \"smsfull\"",
	                                    "^SMGO" };
/* Qualcomm's, and those of Huawei and Quectel */
static const char *const cdma_notices[] = { "$QCMTI:", "^HCMT:" };

void storage_init(struct storage *storage, struct at *at, struct pdu_receiver *receiver)
{
	*storage = (struct storage){ .at = at, .receiver = receiver, .config = receiver->config };
	for (int i = 0; i < STORE_COUNT; i++)
		storage->stores[i] = (struct store){ .sweep_at = NEVER,
			                             .used = STORE_UNKNOWN,
			                             .capacity = STORE_UNKNOWN };
}

int store_named(const char *name)
{
	for (int i = 0; i < STORE_COUNT; i++)
		if (text_alike(name, store_names[i]))
			return i;
	return STORE_UNKNOWN;
}

static bool select_store(struct storage *storage, int store)
{
	char command[40];
	int length = snprintf(command, sizeof command, "AT+CPMS=\"%s\"", store_names[store]);
	struct at_reply reply;

	for (int i = 1; i < storage->arguments; i++)
		length += snprintf(command + length, sizeof command - (size_t)length, ",\"%s\"",
		                   store_names[storage->primary]);
	if (!at_ask(storage->at, command, "+CPMS", &reply))
		return false;
	storage->selected = store;
	if (reply.text[0]) {
		storage->stores[store].used = at_number(reply.text, 0);
		storage->stores[store].capacity = at_number(reply.text, 1);
	}
	return true;
}

static bool choose_primary(struct storage *storage)
{
	for (storage->primary = STORE_SM; storage->primary <= STORE_ME; storage->primary++)
		for (storage->arguments = ALL_ARGUMENTS; storage->arguments > 0;
		     storage->arguments--)
			if (!storage->at->was_busy && select_store(storage, storage->primary) &&
			    storage->stores[storage->primary].capacity != 0)
				return true;
	return false;
}

void storage_set_up(struct storage *storage)
{
	/* Some modems repeat a notice until they are asked for their stores. */
	at_tell(storage->at, "AT+CPMS?");
	if (!choose_primary(storage))
		storage->primary = storage->selected = STORE_SM;
	storage->arrival = storage->primary;
	storage->deletion_count = 0;
	storage->sweep.next = SWEEP_OVER;
	storage->swept = storage->had_turn = false;
	for (int i = 0; i < STORE_COUNT; i++) {
		struct store *store = &storage->stores[i];

		/* If selecting a store hung the modem, wait for its next poll, or the modem would
		 * never recover. */
		if (!(store->refused && store->poll_at > clock_now()))
			store->poll_at = 0;
		store->refused = false;
		store->notice_count = 0;
	}
}

static bool is_reachable(const struct storage *storage, int store)
{
	return store == storage->primary || storage->arguments > 0;
}

void storage_schedule_sweep(struct storage *storage, int store, msec when)
{
	if (is_reachable(storage, store))
		storage->stores[store].sweep_at = least(storage->stores[store].sweep_at, when);
}

void storage_begin_freeing(struct storage *storage, enum freeing what)
{
	storage->freeing = what;
	storage->freed = 0;
	storage->sweep.next = SWEEP_OVER;
	storage->deletion_count = 0;
	storage->deleting.until = 0;
	for (int i = 0; i < STORE_COUNT; i++) {
		storage->stores[i].count_at = 0;
		storage->stores[i].used_after_scan = 0;
		storage_schedule_sweep(storage, i, 0);
	}
}

void store_forget_notice(struct store *store, int index)
{
	for (size_t i = store->notice_count; i-- > 0;)
		if (store->notices[i] == index)
			store->notices[i] = store->notices[--store->notice_count];
}

static void note_slot(struct storage *storage, int store, int index)
{
	struct store *noted = &storage->stores[store];

	storage_schedule_sweep(storage, store, 0);
	store_forget_notice(noted, index);
	if (index >= 0 && noted->notice_count < STORE_MAX_NOTICES)
		noted->notices[noted->notice_count++] = index;
}

static void take_notice(struct storage *storage, const char *line, bool of_report)
{
	char field[8];
	int index = at_number(line, 1);

	at_field(line, 0, field, sizeof field);

	int store = store_named(field);
	if (store == STORE_UNKNOWN || !is_reachable(storage, store))
		store = storage->primary;
	storage->got_notice = true;
	if (!of_report && !storage->config->receive)
		return;
	at_field(line, 1, field, sizeof field);
	if (!of_report && text_equal(field, "-1"))
		storage->missed = MISSED_UNSTORED;
	note_slot(storage, store, index);
	if (of_report && !storage->reports_in_primary && !storage->stores[STORE_SR].refused)
		note_slot(storage, STORE_SR, index);
	storage->announced = true;
	storage->unannounced &= of_report;
}

static bool starts_with_any(const char *line, const char *const *starts, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (text_starts_with(line, starts[i]))
			return true;
	return false;
}

void storage_on_token(struct storage *storage, const struct at_token *token)
{
	const char *line = token->text;

	if (token->kind == AT_STORED)
		slots_on_token(storage, token);
	else if (token->kind == AT_ROUTED)
		storage->got_notice = true;
	else if (token->kind != AT_LINE)
		return;
	else if (at_named(line, "+CMTI") || at_named(line, "+CDSI"))
		take_notice(storage, line, at_named(line, "+CDSI"));
	else if (starts_with_any(line, full_notices, COUNT_OF(full_notices)))
		storage_schedule_sweep(storage, storage->primary,
		                       clock_now() + STORE_RESWEEP_DELAY);
	else if (starts_with_any(line, cdma_notices, COUNT_OF(cdma_notices)))
		storage->missed = MISSED_CDMA;
}

static void switch_to(struct storage *storage, int store)
{
	struct store *wanted = &storage->stores[store];

	if (select_store(storage, store)) {
		wanted->refused = false;
	} else if (store == storage->primary) {
		storage->at->restart = AT_MAYBE_RESTARTED;
	} else {
		wanted->refused = true;
		wanted->notice_count = 0;
		wanted->sweep_at = NEVER;
		wanted->poll_at = clock_now() + STORE_RARE_POLL * storage->config->check_interval;
	}
}

static int secondary(const struct storage *storage)
{
	return storage->primary == STORE_SM ? STORE_ME : STORE_SM;
}

bool storage_will_switch_primary(const struct storage *storage)
{
	const struct store *spare = &storage->stores[secondary(storage)];

	return store_is_full(&storage->stores[storage->primary]) && storage->config->receive &&
	       storage->arguments == ALL_ARGUMENTS && !storage->primary_is_fixed &&
	       !spare->refused && spare->used < spare->capacity && !store_is_full(spare);
}

static void switch_primary(struct storage *storage)
{
	storage->primary = secondary(storage);
	if (select_store(storage, storage->primary)) {
		storage->arrival = storage->primary;
		storage->swept = false;
		storage_schedule_sweep(storage, storage->primary, 0);
		return;
	}
	storage->primary = secondary(storage);
	storage->primary_is_fixed = true;
}

static msec due_of(const struct storage *storage, int store, bool polls)
{
	const struct store *entry = &storage->stores[store];

	if (!polls || !is_reachable(storage, store))
		return entry->sweep_at;
	return least(entry->sweep_at, entry->poll_at);
}

static bool has_unfinished_work(const struct storage *storage)
{
	return storage->deletion_count || storage->sweep.next != SWEEP_OVER ||
	       storage->stores[storage->selected].notice_count ||
	       storage->selected != storage->primary || storage->announced ||
	       storage_will_switch_primary(storage);
}

msec storage_due(const struct storage *storage, bool polls)
{
	msec due = has_unfinished_work(storage) ? 0 : NEVER;

	for (int i = 0; i < STORE_COUNT; i++)
		due = least(due, due_of(storage, i, polls));
	return due;
}

/* The next in turn, so that a busy store starves no other; the selected one if none is due. */
static int other_store_due(const struct storage *storage, bool polls)
{
	for (int step = 1; step < STORE_COUNT; step++) {
		int store = (storage->selected + step) % STORE_COUNT;

		if (due_of(storage, store, polls) <= clock_now())
			return store;
	}
	return storage->selected;
}

/* A notice led to nothing: the message may be in another store, or not be visible yet. */
static void sweep_again_soon(struct storage *storage)
{
	storage->announced = false;
	for (int i = 0; i < STORE_COUNT; i++)
		if (!storage->stores[i].refused)
			storage_schedule_sweep(storage, i, clock_now() + STORE_RESWEEP_DELAY);
}

void storage_step(struct storage *storage, bool polls)
{
	bool due_here = due_of(storage, storage->selected, polls) <= clock_now();
	bool noticed_here = storage->stores[storage->selected].notice_count > 0;
	int other = other_store_due(storage, polls);

	if (storage->sweep.next == SWEEP_SCAN) {
		slots_scan_next(storage);
	} else if (storage->deletion_count) {
		deletion_step(storage);
	} else if (storage->sweep.next == SWEEP_COUNT) {
		slots_count(storage);
	} else if (due_here && !(storage->had_turn && other != storage->selected)) {
		storage->had_turn = true;
		slots_begin_sweep(storage);
	} else if (noticed_here && !due_here) {
		slots_read_noticed(storage);
	} else if (other != storage->selected) {
		storage->had_turn = false;
		storage_schedule_sweep(storage, other, 0);
		switch_to(storage, other);
	} else if (storage->selected != storage->primary) {
		switch_to(storage, storage->primary);
	} else if (storage_will_switch_primary(storage)) {
		switch_primary(storage);
	} else if (storage->announced) {
		sweep_again_soon(storage);
	}
}
