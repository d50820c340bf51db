/* Calls each row's dlr_url, as Kannel does. Each of dlr_urls has its own subscriber, of that name.
 */
#pragma once

#include "events/subscriber.h"

extern const struct subscriber_kind dlr_kind;
