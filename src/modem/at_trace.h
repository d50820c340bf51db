/* The AT dialogue as people may see it: without PINs, PDUs, USSD strings or message text. */
#pragma once

#include "base/clock.h"

enum trace_kind {
	TRACE_SENT,
	TRACE_SENT_CONTENT, /* only its length is shown */
	TRACE_RECEIVED,
	TRACE_RECEIVED_CONTENT
};

/* Every line in either direction passes through here. */
void at_trace(const char *modem, enum trace_kind kind, const char *text);

/* While on, this thread's lines lose their arguments and replies, which may be anyone's secrets. */
void at_trace_conceal(bool conceal);

typedef void trace_reader(void *context, msec at, bool sent, const char *text);

/* The modem's latest lines, oldest first. These three are for any thread. */
void at_trace_recall(const char *modem, trace_reader *on_line, void *context);
/* The first lines of its latest start-up, as far as they are older than those. */
void at_trace_recall_start_up(const char *modem, trace_reader *on_line, void *context);
/* Names each modem that has a dialogue, and each port that was searched. */
void at_trace_list(void (*on_name)(void *context, const char *modem), void *context);

void at_mask(const char *line, char *masked, size_t size);
