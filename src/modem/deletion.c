/*
 * Deleting from the selected store what a sweep has saved.
 *
 * Some modems delete all stored parts of a long message with the first, which has two dangers.
 * A new message may take a slot that was freed so; therefore each further part is read again just
 * before it is deleted. And a part that came after the listing would go unread; therefore such a
 * modem keeps the parts until the message is whole, or the store is full and nothing can come.
 */
#include "base/text.h"
#include "modem/storage.h"

#include <stdio.h>
#include <string.h>

enum {
	KEEP_INTERVALS = 240 /* check intervals, after which no further part is expected */
};

static struct deletion deletion_of(int index, const struct sms_tpdu *tpdu)
{
	struct deletion slot = { .index = index };

	if (tpdu && tpdu->kind == PDU_DELIVER && tpdu->deliver.piece.total > 1) {
		slot.fingerprint = tpdu->fingerprint;
		slot.sender = text_hash(tpdu->deliver.from, strlen(tpdu->deliver.from));
		slot.piece = tpdu->deliver.piece;
	}
	return slot;
}

static bool are_of_one_message(const struct deletion *a, const struct deletion *b)
{
	return a->sender == b->sender && a->piece.reference == b->piece.reference &&
	       a->piece.total == b->piece.total;
}

/* A sender may use one reference for several messages, so each number must come equally often. */
static void note_other_parts(struct storage *storage, const struct deletion *part)
{
	unsigned counts[SMS_MAX_PARTS + 1] = { 0 };
	unsigned first = 1;
	bool whole = true;

	for (size_t i = 0; i < storage->deletion_count; i++)
		if (are_of_one_message(&storage->deletions[i], part))
			counts[storage->deletions[i].piece.number]++;
	for (unsigned number = 2; number <= part->piece.total; number++)
		whole = whole && counts[number] == counts[1];
	while (!counts[first])
		first++;
	for (size_t i = 0; i < storage->deletion_count; i++) {
		struct deletion *other = &storage->deletions[i];

		if (are_of_one_message(other, part)) {
			other->whole = whole;
			other->first = other->piece.number == first;
		}
	}
}

static bool add(struct storage *storage, struct deletion slot)
{
	if (slot.index == AT_NO_INDEX || clock_now() < storage->deleting.until)
		return false;
	for (size_t i = 0; i < storage->deletion_count; i++)
		if (storage->deletions[i].index == slot.index)
			return false;
	if (storage->deletion_count == STORE_MAX_DELETIONS) {
		slots_sweep_again_soon(storage);
		return false;
	}
	storage->deletions[storage->deletion_count++] = slot;
	return true;
}

void deletion_queue_saved(struct storage *storage, int index, const struct sms_tpdu *tpdu)
{
	struct deletion slot = deletion_of(index, tpdu);

	slot.must_verify = slot.piece.total && storage->sweep.pieces++;
	if (add(storage, slot) && slot.piece.total)
		note_other_parts(storage, &slot);
}

void deletion_queue_unsaved(struct storage *storage, int index)
{
	add(storage, (struct deletion){ .index = index, .unsaved = true });
}

/* NULL if it is not among the kept parts. */
static uint64_t *find_kept(struct kept_parts *kept, uint64_t fingerprint)
{
	for (size_t i = 0; i < STORE_MAX_KEPT && i < kept->count; i++)
		if (kept->fingerprints[i] == fingerprint)
			return &kept->fingerprints[i];
	return NULL;
}

bool deletion_was_put_off(struct storage *storage, const struct sms_tpdu *tpdu)
{
	return tpdu && find_kept(&storage->kept, tpdu->fingerprint);
}

static bool nothing_can_have_come(const struct storage *storage)
{
	const struct store *store = &storage->stores[storage->selected];

	return !storage->sweep.made_room && store->capacity > 0 &&
	       contents_count(&storage->sweep.found) + store->hidden >= store->capacity;
}

/* True if the part has to stay in its slot for now. */
static bool put_off(struct storage *storage, const struct deletion *slot)
{
	struct kept_parts *kept = &storage->kept;

	if (!storage->deletes_parts_together || !slot->piece.total || slot->whole ||
	    (slot->first && nothing_can_have_come(storage)))
		return false;
	if (!find_kept(kept, slot->fingerprint)) {
		kept->fingerprints[kept->count++ % STORE_MAX_KEPT] = slot->fingerprint;
		kept->until = clock_now() + KEEP_INTERVALS * storage->config->check_interval;
	}
	return clock_now() < kept->until;
}

static struct deletion take_first(struct storage *storage)
{
	struct deletion first = storage->deletions[0];

	storage->deletion_count--;
	memmove(storage->deletions, storage->deletions + 1,
	        storage->deletion_count * sizeof *storage->deletions);
	return first;
}

void deletion_note_read_again(struct storage *storage, const struct sms_tpdu *tpdu)
{
	if (tpdu && tpdu->fingerprint == storage->deletions[0].fingerprint)
		storage->deletions[0].must_verify = false;
}

static void verify_first(struct storage *storage)
{
	char command[32];

	snprintf(command, sizeof command, "AT+CMGR=%d", storage->deletions[0].index);
	storage->sweep.reading = VERIFYING;
	at_tell(storage->at, command);
	storage->sweep.reading = NOT_READING;
	if (!storage->deletions[0].must_verify)
		return;
	storage->deletes_parts_together |= storage->at->in_sync;
	take_first(storage);
	slots_sweep_again_soon(storage);
}

bool deletion_empty_slot(struct storage *storage, int index)
{
	char command[32];
	struct at_request request = { .command = command, .essential = true };
	struct at_reply reply;

	snprintf(command, sizeof command, "AT+CMGD=%d%s", index,
	         storage->deletes_with_flag ? ",0" : "");
	if (at_run(storage->at, &request, &reply))
		storage->deleting.failures = 0;
	if (slots_timed_out(storage, reply.status))
		slots_back_off(storage, &storage->deleting);
	if (reply.status == AT_UNANSWERED) {
		storage->deletion_count = 0;
		storage->sweep.next = SWEEP_OVER;
	}
	storage->sweep.made_room |= reply.status == AT_DONE;
	return reply.status == AT_DONE;
}

/* Refusal means that the slot is empty already, or the next sweep will show it again. */
void deletion_step(struct storage *storage)
{
	if (put_off(storage, &storage->deletions[0])) {
		take_first(storage);
		return;
	}
	if (storage->deletions[0].must_verify) {
		verify_first(storage);
		return;
	}

	struct deletion slot = take_first(storage);
	uint64_t *kept = find_kept(&storage->kept, slot.fingerprint);

	if (kept) /* if it stays after all, it must show as a fault of the modem */
		*kept = 0;
	storage->freed += deletion_empty_slot(storage, slot.index) && slot.unsaved;
}
