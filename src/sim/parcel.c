#include "sim/parcel.h"

#include "base/memory.h"

struct sim_parcel *sim_parcel_new(const struct pdu *pdu, bool is_report, int64_t due)
{
	struct sim_parcel *parcel = memory_new(1, sizeof *parcel);

	*parcel = (struct sim_parcel){ .pdu = *pdu, .is_report = is_report, .due = due };
	return parcel;
}

void sim_queue_add(struct sim_queue *queue, struct sim_parcel *parcel)
{
	struct sim_parcel **place = &queue->first;

	if (queue->length >= SIM_MAX_QUEUED) {
		free(parcel);
		return;
	}
	if (queue->last && queue->last->due <= parcel->due)
		place = &queue->last->next;
	while (*place && (*place)->due <= parcel->due)
		place = &(*place)->next;
	parcel->next = *place;
	*place = parcel;
	if (!parcel->next)
		queue->last = parcel;
	queue->length++;
}

struct sim_parcel *sim_queue_take(struct sim_queue *queue, size_t position)
{
	struct sim_parcel *before = NULL;
	struct sim_parcel **place = &queue->first;

	for (; *place && position; position--) {
		before = *place;
		place = &before->next;
	}

	struct sim_parcel *parcel = *place;
	if (!parcel)
		return NULL;
	*place = parcel->next;
	if (!parcel->next)
		queue->last = before;
	queue->length--;
	return parcel;
}

void sim_queue_reverse(struct sim_queue *queue)
{
	struct sim_parcel *rest = queue->first;

	queue->last = rest;
	queue->first = NULL;
	while (rest) {
		struct sim_parcel *parcel = rest;

		rest = parcel->next;
		parcel->next = queue->first;
		queue->first = parcel;
	}
}

void sim_queue_clear(struct sim_queue *queue)
{
	while (queue->first)
		free(sim_queue_take(queue, 0));
}

size_t sim_centre_length(const struct pdu *pdu)
{
	return (size_t)least(pdu->octets[0] + 1, (int64_t)pdu->length);
}
