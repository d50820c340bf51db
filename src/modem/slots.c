/* Reading the selected store. See storage.h for the plan. */
#include "base/text.h"
#include "modem/storage.h"

#include <stdio.h>
#include <string.h>

enum {
	LISTING_TIMEOUTS = 12, /* command time-outs, for a listing that is known to be under way */
	LISTING_PAUSE = 240,   /* check intervals */
	MOST_DOUBLINGS = 6,
	UNCOUNTED_SLOTS = 50, /* scanned where the modem does not tell how many there are */
	MOST_SLOTS = 1000
};

static struct store *selected(struct storage *storage)
{
	return &storage->stores[storage->selected];
}

void slots_sweep_again_soon(struct storage *storage)
{
	storage_schedule_sweep(storage, storage->selected, clock_now() + STORE_RESWEEP_DELAY);
}

void slots_back_off(const struct storage *storage, struct backoff *backoff)
{
	msec pause = STORE_RARE_POLL * storage->config->check_interval
	             << least(backoff->failures, MOST_DOUBLINGS);

	backoff->until = clock_now() + (backoff->failures++ ? pause : 0);
}

static const struct sms_tpdu *decode(const char *hex, struct sms_tpdu *tpdu)
{
	struct pdu pdu;
	struct fault why;

	return pdu_from_hex(hex, &pdu) && pdu_decode(&pdu, tpdu, &why) ? tpdu : NULL;
}

static void note_saved(struct storage *storage, const char *hex, const struct sms_tpdu *tpdu)
{
	storage->sweep.found.saved++;
	storage->sweep.found.checksum += text_hash(hex, strlen(hex));
	storage->announced = false;
	if (tpdu && tpdu->kind == PDU_REPORT)
		storage->reports_in_primary |= storage->selected == storage->primary;
	else if (tpdu)
		storage->missed = MISSED_NOTHING;
}

static void take_pdu(struct storage *storage, const struct at_token *token)
{
	struct sweep *sweep = &storage->sweep;
	bool listing = sweep->read_index == AT_NO_INDEX;
	int index = listing ? token->index : sweep->read_index;
	struct sms_tpdu space;
	const struct sms_tpdu *tpdu = decode(token->text, &space);

	store_forget_notice(selected(storage), index);
	if (deletion_was_put_off(storage, tpdu)) {
		sweep->found.kept++;
		deletion_queue_saved(storage, index, tpdu);
		return;
	}

	enum receive_result verdict =
		sweep->failed ? RECEIVE_FAILED
			      : pdu_receiver_take_stored(storage->receiver, token->text);

	sweep->failed = verdict == RECEIVE_FAILED;
	if (verdict == RECEIVE_SAVED) {
		note_saved(storage, token->text, tpdu);
		deletion_queue_saved(storage, index, tpdu);
	} else if (verdict == RECEIVE_UNWANTED) {
		sweep->found.unwanted++;
	} else if (verdict == RECEIVE_OUTGOING || (verdict == RECEIVE_BLANK && listing)) {
		sweep->found.outgoing++;
		if (storage->freeing != FREE_NOTHING)
			deletion_queue_unsaved(storage, index);
	}
}

void slots_on_token(struct storage *storage, const struct at_token *token)
{
	const struct sweep *sweep = &storage->sweep;
	bool listed = token->index != AT_NO_INDEX;
	bool late = sweep->reading == OVERDUE ||
	            (sweep->reading == READING && listed && sweep->read_index != AT_NO_INDEX);
	struct sms_tpdu tpdu;

	if (late) { /* Save it, but do not delete it: its slot is no longer certain. */
		storage->lists_slowly |= listed;
		pdu_receiver_take_stored(storage->receiver, token->text);
	} else if (sweep->reading == READING) {
		take_pdu(storage, token);
	} else if (sweep->reading == VERIFYING) {
		deletion_note_read_again(storage, decode(token->text, &tpdu));
	}
}

bool slots_timed_out(const struct storage *storage, enum at_status status)
{
	return status == AT_UNANSWERED && at_usable(storage->at) && !storage->at->unresponsive &&
	       storage->at->restart == AT_NO_RESTART;
}

static void clear_found(struct sweep *sweep)
{
	sweep->found = (struct contents){ 0 };
	sweep->pieces = 0;
	sweep->made_room = false;
	sweep->failed = false;
}

/* After silence or a failure to save, the sweep is over and nothing is deleted. */
static enum at_status read_pdus(struct storage *storage, const struct at_request *request,
                                int index)
{
	struct sweep *sweep = &storage->sweep;
	struct at_reply reply;

	sweep->reading = READING;
	sweep->read_index = index;
	at_run(storage->at, request, &reply);
	sweep->reading = reply.status == AT_UNANSWERED ? OVERDUE : NOT_READING;
	if (sweep->failed || reply.status == AT_UNANSWERED) {
		storage->deletion_count = 0;
		sweep->next = SWEEP_OVER;
	}
	if (sweep->failed) {
		selected(storage)->notice_count = 0;
		storage_schedule_sweep(storage, storage->selected,
		                       clock_now() +
		                               least(storage->config->check_interval, SECOND));
	}
	return reply.status;
}

static bool is_silent(const struct store *store, int index)
{
	for (size_t i = 0; i < store->silent_count; i++)
		if (store->silent[i] == index)
			return true;
	return store->silent_count == STORE_MAX_SILENT;
}

/* A slot that hangs the modem is passed over, so that the others are still read. */
static void read_slot(struct storage *storage, int index)
{
	struct store *store = selected(storage);
	char command[32];
	struct at_request request = { .command = command, .essential = true };

	if (is_silent(store, index))
		return;
	snprintf(command, sizeof command, "AT+CMGR=%d", index);
	if (slots_timed_out(storage, read_pdus(storage, &request, index)))
		store->silent[store->silent_count++] = index;
}

static msec poll_period(const struct storage *storage)
{
	msec interval = storage->config->check_interval;
	bool primary = storage->selected == storage->primary;

	if (storage->unannounced)
		return least(interval, primary ? SECOND : 5 * SECOND);
	return primary ? interval : STORE_RARE_POLL * interval;
}

static void note_unannounced(struct storage *storage, bool found_one)
{
	/* Not at the first sweep, as the notice may be just behind it. */
	if (storage->unannounced && !storage->warned) {
		log_warning(
			"modem %s does not announce its messages on this port; polling for them",
			storage->at->name);
		storage->warned = true;
	}
	storage->missing_notices += storage->unannounced && storage->just_unannounced;
	storage->just_unannounced = found_one && selected(storage)->sweep_at == NEVER;
	storage->unannounced |= storage->just_unannounced;
	selected(storage)->poll_at = clock_now() + poll_period(storage);
}

/* A listing or scan has reached its end. */
static void note_contents(struct storage *storage)
{
	const struct contents *found = &storage->sweep.found;
	struct store *store = selected(storage);
	bool repeated = found->saved && found->checksum == store->contents.checksum;

	store->repeats = repeated ? store->repeats + 1 : 0;
	store->contents = *found;
	storage->deletes_with_flag ^= repeated;
	note_unannounced(storage, found->saved && !repeated && !storage->sweep.expected);
}

static void list(struct storage *storage)
{
	msec longest = LISTING_TIMEOUTS * storage->at->timeout;
	/* 4 is "all": a listing marks messages as read, and a crash must hide none. */
	struct at_request request = { .command = "AT+CMGL=4",
		                      .essential = true,
		                      .timeout = storage->lists_slowly ? longest : 0,
		                      .longest = longest };
	struct backoff *listing = &storage->listing;
	enum at_status status = read_pdus(storage, &request, AT_NO_INDEX);

	if (slots_timed_out(storage, status)) {
		log_warning("modem %s does not list its messages in time; reading them one by one",
		            storage->at->name);
		listing->until = clock_now() + (LISTING_PAUSE * storage->config->check_interval
		                                << least(listing->failures++, MOST_DOUBLINGS));
	}
	if (status != AT_DONE || storage->sweep.failed)
		return;
	listing->failures = 0;
	storage->sweep.listed = true;
	storage->sweep.listed_count = contents_count(&storage->sweep.found);
	if (!selected(storage)->lists_too_few)
		note_contents(storage);
}

void slots_begin_sweep(struct storage *storage)
{
	struct store *store = selected(storage);
	struct sweep *sweep = &storage->sweep;
	bool primary = storage->selected == storage->primary;
	bool counts = store->count_at <= clock_now() || store->lists_too_few;

	*sweep = (struct sweep){ SWEEP_COUNT,
		                 .expected = storage->announced || !storage->swept || !primary };
	store->sweep_at = NEVER;
	if (counts)
		store->count_at = clock_now() + storage->config->check_interval;
	store->poll_at = clock_now() + poll_period(storage);
	storage->swept |= primary;
	if (store->retry_due && store->rescan.until <= clock_now() && !storage->freeing) {
		store->retry_due = false;
		store->silent_count = 0;
		storage->listing.until = 0;
	}
	if (storage->listing.until <= clock_now())
		list(storage);
	if (sweep->listed && !counts)
		sweep->next = SWEEP_OVER;
}

/* +CPMS: "SM",1,20,"SM",1,20,"SM",1,20 */
static void ask_count(struct storage *storage)
{
	struct store *store = selected(storage);
	struct at_reply reply;
	char name[8];

	store->used = STORE_UNKNOWN;
	if (!at_ask(storage->at, "AT+CPMS?", "+CPMS", &reply) || at_number(reply.text, 0) >= 0 ||
	    !reply.text[0])
		return;
	store->used = at_number(reply.text, 1);
	store->capacity = at_number(reply.text, 2);
	at_field(reply.text, 6, name, sizeof name);
	if (name[0])
		storage->arrival = store_named(name);
}

static void note_all_shown(struct store *store)
{
	store->hidden = store->used_after_scan = 0;
	store->silent_count = 0;
	store->retry_due = false;
	store->rescan = (struct backoff){ 0 };
}

void slots_count(struct storage *storage)
{
	struct store *store = selected(storage);
	struct sweep *sweep = &storage->sweep;

	sweep->next = SWEEP_OVER;
	ask_count(storage);
	if (!storage->at->in_sync)
		return;
	if (sweep->listed && !store->lists_too_few && store->sweep_at <= clock_now())
		return; /* the count may have a message that came after the listing */
	if (sweep->listed && store->used <= sweep->listed_count &&
	    (sweep->listed_count || !store->lists_too_few)) {
		if (store->lists_too_few)
			note_contents(storage);
		store->lists_too_few = false;
		note_all_shown(store);
	} else if (store->used == 0) {
		clear_found(sweep);
		note_contents(storage);
		note_all_shown(store);
	} else if (store->used != store->used_after_scan || store->rescan.until <= clock_now()) {
		clear_found(sweep);
		sweep->next = SWEEP_SCAN;
	}
}

/* While something stays hidden, all ways to it are tried again: at once, then ever more rarely. */
static void plan_rescan(struct storage *storage)
{
	struct store *store = selected(storage);

	if (!store->hidden) {
		store->retry_due = false;
		store->rescan = (struct backoff){
			.until = clock_now() + STORE_RARE_POLL * storage->config->check_interval
		};
	} else if (store->rescan.until <= clock_now() || !store->rescan.failures) {
		if (!store->rescan.failures)
			slots_sweep_again_soon(storage);
		slots_back_off(storage, &store->rescan);
		store->retry_due = true;
	}
}

static void end_scan(struct storage *storage)
{
	struct store *store = selected(storage);
	const struct contents *found = &storage->sweep.found;
	bool counted = store->used != STORE_UNKNOWN;

	storage->sweep.next = SWEEP_OVER;
	store->lists_too_few |=
		storage->sweep.listed && contents_count(found) > storage->sweep.listed_count;
	if (store->lists_too_few || contents_count(found) >= storage->sweep.listed_count)
		note_contents(storage);
	store->hidden = counted ? (int)greatest(store->used - contents_count(&store->contents), 0)
	                        : (int)store->silent_count;
	store->used_after_scan = counted ? store->used - found->saved - found->kept : STORE_UNKNOWN;
	if (!store->hidden)
		store->silent_count = 0;
	plan_rescan(storage);
}

void slots_scan_next(struct storage *storage)
{
	const struct store *store = selected(storage);
	struct sweep *sweep = &storage->sweep;
	int last = store->capacity < 0 ? UNCOUNTED_SLOTS : (int)least(store->capacity, MOST_SLOTS);
	int index = sweep->scan_index++; /* modems count from 0 or from 1 */
	int before = contents_count(&sweep->found);

	if (index > last || before == store->used) {
		end_scan(storage);
		return;
	}
	read_slot(storage, index);
	/* At once, before a new message can take the slot, should it be empty. */
	if (storage->freeing == FREE_UNREADABLE && store->hidden && sweep->next == SWEEP_SCAN &&
	    contents_count(&sweep->found) == before && !storage->announced)
		deletion_empty_slot(storage, index);
}

/* For a store whose listing and count lag behind its notices. */
void slots_read_noticed(struct storage *storage)
{
	struct store *store = selected(storage);

	clear_found(&storage->sweep);
	read_slot(storage, store->notices[--store->notice_count]);
	if (!storage->sweep.found.saved)
		slots_sweep_again_soon(storage);
}
