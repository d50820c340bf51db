#include "modem/pdu_receiver.h"

#include "base/memory.h"

/* Here RECEIVE_SAVED means that the PDU should be saved. */
static enum receive_result classify(const struct pdu_receiver *receiver, const char *hex,
                                    struct pdu *pdu)
{
	struct sms_tpdu tpdu;
	struct fault why;

	if (!pdu_from_hex(hex, pdu) || pdu_is_empty(pdu))
		return RECEIVE_BLANK;
	if (!pdu_decode(pdu, &tpdu, &why) || tpdu.kind == PDU_DELIVER)
		return receiver->config->receive ? RECEIVE_SAVED : RECEIVE_UNWANTED;
	return tpdu.kind == PDU_REPORT ? RECEIVE_SAVED : RECEIVE_OUTGOING;
}

static bool offer(const struct pdu_receiver *receiver, const struct pdu *pdu, bool has_copy)
{
	return receiver->events->received(receiver->events->owner, pdu, has_copy);
}

enum receive_result pdu_receiver_take_stored(struct pdu_receiver *receiver, const char *hex)
{
	struct pdu pdu;
	enum receive_result verdict = classify(receiver, hex, &pdu);

	return verdict == RECEIVE_SAVED && !offer(receiver, &pdu, true) ? RECEIVE_FAILED : verdict;
}

static void hold(struct pdu_receiver *receiver, const struct pdu *pdu)
{
	if (receiver->held_count == RECEIVE_MAX_HELD) {
		log_error("modem %s: a message or report is lost: %d others are already waiting to "
		          "be saved",
		          receiver->config->name, RECEIVE_MAX_HELD);
		return;
	}
	receiver->held = memory_grow(receiver->held, receiver->held_count, &receiver->held_capacity,
	                             sizeof *receiver->held);
	receiver->held[receiver->held_count++] = *pdu;
}

static void put_off(struct pdu_receiver *receiver)
{
	receiver->retry_at = clock_now() + least(receiver->config->check_interval, SECOND);
}

void pdu_receiver_take_routed(struct pdu_receiver *receiver, const char *hex, bool needs_ack)
{
	struct pdu pdu;
	enum receive_result verdict = classify(receiver, hex, &pdu);

	/* It came from the network, so one that decodes as outgoing is passed on as unreadable. */
	if (verdict == RECEIVE_BLANK || (verdict != RECEIVE_SAVED && !receiver->config->receive) ||
	    offer(receiver, &pdu, needs_ack))
		return;
	hold(receiver, &pdu);
	put_off(receiver);
}

msec pdu_receiver_due(const struct pdu_receiver *receiver)
{
	return receiver->held_count ? receiver->retry_at : NEVER;
}

void pdu_receiver_flush(struct pdu_receiver *receiver)
{
	size_t saved = 0;

	while (saved < receiver->held_count && offer(receiver, &receiver->held[saved], true))
		saved++;
	receiver->held_count -= saved;
	for (size_t i = 0; i < receiver->held_count; i++)
		receiver->held[i] = receiver->held[saved + i];
	if (receiver->held_count)
		put_off(receiver);
}

void pdu_receiver_free(struct pdu_receiver *receiver)
{
	pdu_receiver_flush(receiver);
	if (receiver->held_count)
		log_error("modem %s: %zu messages or reports could not be saved, and are lost",
		          receiver->config->name, receiver->held_count);
	free(receiver->held);
}
