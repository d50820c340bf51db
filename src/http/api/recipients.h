/* The phones that one text goes to. Start from `{ 0 }`, and release `items` with free(). */
#pragma once

#include "base/json.h"
#include "config/config.h"
#include "sms/number.h"

enum {
	MOST_RECIPIENTS = 500
};

struct recipients {
	struct sms_number *items;
	size_t count;
	size_t capacity;
};

/* A phone that is there already, in any spelling, is not added again. False if it may not get it.
 */
MUST_USE bool recipients_add(struct recipients *recipients, const struct config *config,
                             const char *typed, size_t length, struct fault *why);
/* For numbers with commas between them. Gives how many it left out; `why` is about the last. */
size_t recipients_add_list(struct recipients *recipients, const struct config *config,
                           const char *list, struct fault *why);
/* The same, for such a text or a list of texts. */
size_t recipients_add_json(struct recipients *recipients, const struct config *config,
                           const json_t *value, struct fault *why);
