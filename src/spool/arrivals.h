/* The files in an outgoing folder, and when each is whole. For one thread. */
#pragma once

#include "spool/directory.h"
#include "spool/format.h"

struct arrivals;

/* Borrows both. */
struct arrivals *arrivals_new(struct directory *outgoing, const struct spool_config *spool);
void arrivals_free(struct arrivals *arrivals);

/* Looks for files that no event told of. */
MUST_USE bool arrivals_scan(struct arrivals *arrivals, struct fault *why);
/* Follows the folder's changes. With `wants_files`, it returns as soon as one may be whole. */
void arrivals_wait(struct arrivals *arrivals, bool wants_files, struct waker *waker,
                   struct deadline until);

enum offer_answer {
	OFFER_TAKEN,
	OFFER_CHANGED, /* since its stamp was taken */
	OFFER_FAILED,  /* `why` says why; it is offered again later */
	OFFER_NO_ROOM  /* for this file, or for any after it */
};

typedef enum offer_answer file_taker(void *context, const char *name,
                                     const struct file_stamp *stamp, struct fault *why);

/* Offers the whole files, in the order in which they are to be sent. */
void arrivals_offer(struct arrivals *arrivals, file_taker *take, void *context);

/* How many files cannot be taken, and why for one of them. */
int64_t arrivals_stuck(const struct arrivals *arrivals, struct fault *why);
