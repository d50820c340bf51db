/* The AT dialogue as people may see it: without PINs, PDUs, USSD strings or message text. */
#pragma once

#include "base/base.h"

enum trace_kind {
	TRACE_SENT,
	TRACE_SENT_CONTENT, /* only its length is shown */
	TRACE_HEARD,
	TRACE_HEARD_CONTENT
};

/* Every line in either direction passes through here. */
void at_trace(const char *modem, enum trace_kind kind, const char *line);

void at_mask(const char *line, char *masked, size_t size);
