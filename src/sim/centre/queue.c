#include "base/memory.h"
#include "sim/centre/state.h"

#include <string.h>

struct centre_pdu *centre_pdu_new(uint32_t command, const void *body, size_t length, int64_t due)
{
	struct centre_pdu *pdu = memory_new(1, sizeof *pdu + length);

	pdu->command = command;
	pdu->due = due;
	pdu->length = length;
	memcpy(pdu->body, body, length);
	return pdu;
}

void centre_queue_add(struct centre_queue *queue, struct centre_pdu *pdu)
{
	struct centre_pdu **place =
		queue->last && queue->last->due <= pdu->due ? &queue->last->next : &queue->first;

	while (*place && (*place)->due <= pdu->due)
		place = &(*place)->next;
	pdu->next = *place;
	*place = pdu;
	if (!pdu->next)
		queue->last = pdu;
	queue->length++;
}

static struct centre_pdu *take_after(struct centre_queue *queue, struct centre_pdu *before)
{
	struct centre_pdu **place = before ? &before->next : &queue->first;
	struct centre_pdu *pdu = *place;

	*place = pdu->next;
	if (queue->last == pdu)
		queue->last = before;
	queue->length--;
	return pdu;
}

struct centre_pdu *centre_queue_take_due(struct centre_queue *queue, int64_t now)
{
	return queue->first && queue->first->due <= now ? take_after(queue, NULL) : NULL;
}

struct centre_pdu *centre_queue_take_numbered(struct centre_queue *queue, uint32_t sequence)
{
	for (struct centre_pdu *before = NULL, *pdu = queue->first; pdu; pdu = pdu->next) {
		if (pdu->sequence == sequence)
			return take_after(queue, before);
		before = pdu;
	}
	return NULL;
}

void centre_queue_clear(struct centre_queue *queue)
{
	while (queue->first)
		free(take_after(queue, NULL));
}
