/* Searches, for the routes that list rows and those that change them. */
#pragma once

#include "http/routes.h"
#include "store/browse.h"

/* Takes whichever filters are there; the caller has refused those that its list lacks. */
MUST_USE bool read_filter(struct fields fields, struct browse_filter *filter);
