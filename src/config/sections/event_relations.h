#pragma once

#include "config/draft.h"

/* Checks webhooks, hooks, rules and mail against each other and the other sections. */
MUST_USE bool relate_events(struct draft *draft, struct fault *why);
