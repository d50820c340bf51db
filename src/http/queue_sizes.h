/* The size of each queue. Queues are counted only while someone asks, and once for all who do. */
#pragma once

#include "gateway/gateway.h"
#include "store/browse/browse.h"

struct queue_sizes;

struct queue_sizes *queue_sizes_start(struct gateway *gateway);
void queue_sizes_stop(struct queue_sizes *sizes);

/* Has the queues counted again if that is due. Waits a moment only if the last count is old. */
void queue_sizes_want(struct queue_sizes *sizes);

enum queue_knowledge {
	QUEUE_NOT_KNOWN,
	QUEUE_PARTLY_KNOWN,
	QUEUE_KNOWN
};

/* `database` "" means the sum of all. A database that could not be asked lately is left out. */
enum queue_knowledge queue_sizes_get(struct queue_sizes *sizes, const struct config *config,
                                     const char *database, struct queue_count *size);
