#include "scheduler/job_list.h"

#include <assert.h>
#include <string.h>

static const size_t ITEM = sizeof(struct job *);

bool job_goes_before(const struct job *a, const struct job *b)
{
	if (a->priority != b->priority)
		return a->priority > b->priority;
	return row_key_compare_texts(job_key(a), job_key(b)) < 0;
}

static bool outranks(const struct job *a, const struct job *b)
{
	return a->priority >= b->priority;
}

/* The length of the run at the front for which `precedes` holds. */
static size_t count_while(const struct job_list *list,
                          bool (*precedes)(const struct job *a, const struct job *b),
                          const struct job *job)
{
	size_t low = 0;
	size_t high = list->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (precedes(list->items[middle], job))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void make_room_at_end(struct job_list *list)
{
	if (list->block && list->items + list->count < list->block + list->capacity)
		return;
	size_t capacity = list->count + list->count / 4 + 16;
	struct job **block = memory_new(capacity, ITEM);

	if (list->items)
		memcpy(block, list->items, list->count * ITEM);
	free(list->block);
	*list = (struct job_list){ block, list->count, block, capacity };
}

void job_list_add(struct job_list *list, struct job *job)
{
	size_t place = count_while(list, job_goes_before, job);

	if (list->items != list->block && place < list->count / 2) {
		list->items--;
		memmove(list->items, list->items + 1, place * ITEM);
	} else {
		make_room_at_end(list);
		memmove(list->items + place + 1, list->items + place, (list->count - place) * ITEM);
	}
	list->items[place] = job;
	list->count++;
}

void job_list_remove(struct job_list *list, const struct job *job)
{
	size_t place = count_while(list, job_goes_before, job);

	assert(place < list->count && list->items[place] == job);
	list->count--;
	if (place < list->count / 2) {
		memmove(list->items + 1, list->items, place * ITEM);
		list->items++;
	} else {
		memmove(list->items + place, list->items + place + 1, (list->count - place) * ITEM);
	}
}

size_t job_list_rank(const struct job_list *list, int priority)
{
	return count_while(list, outranks, &(struct job){ .priority = priority });
}

void job_list_free(struct job_list *list)
{
	free(list->block);
	*list = (struct job_list){ 0 };
}
