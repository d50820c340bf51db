/* Checks each SIM's credit when that is due, and remembers the results in the journal. */
#pragma once

#include "gateway/credit_check.h"

struct credit;

struct credit *credit_start(struct gateway *gateway);
/* No further request starts. Call it before the workers stop. */
void credit_retire(struct credit *credit);
void credit_join(struct credit *credit);

/* Sets "credit" in each of a status's modems, and adds the problems. Any thread. */
void credit_describe(struct credit *credit, const struct config *config, json_t *modems,
                     json_t *problems);

/* For an operator, as after a top-up. On success the caller frees `check->reply`. */
MUST_USE bool gateway_check_credit(struct gateway *gateway, const char *modem,
                                   struct credit_check *check, struct fault *why);
