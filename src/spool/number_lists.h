/* A spool's blacklist and whitelist: files of prefixes, in the form that smstools3 reads. */
#pragma once

#include "spool/format.h"

struct number_lists {
	const struct spool_config *spool;
	struct buffer blacklist;
	struct buffer whitelist;
};

/* Release them in any case. */
MUST_USE bool number_lists_read(const struct spool_config *spool, struct number_lists *lists,
                                struct fault *why);
void number_lists_free(struct number_lists *lists);

/* Gives a message without a route the queue under which the whitelist has its recipient. */
MUST_USE bool number_lists_admit(const struct number_lists *lists, const char *country,
                                 struct spool_message *message, struct fault *why);
