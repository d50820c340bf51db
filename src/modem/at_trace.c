#include "modem/at_trace.h"

#include "base/log.h"
#include "base/text.h"
#include "modem/at_parser.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum {
	SHORTEST_PDU = 22 /* hex digits; an ICCID has at most 20 */
};

/* All that follows one of these is hidden. Most can only come from the `init` setting. */
static const char *const secret_after[] = { "PIN=",  "PIN2=", "CLCK=", "CPWD=",  "AUTH=",
	                                    "CSGP=", "CSTT=", "LOCK=", "CUSD=1", "CUSD:" };

void at_mask(const char *line, char *masked, size_t size)
{
	char upper[AT_LINE_LIMIT + 1];
	size_t length = 0;

	TEXT_COPY(upper, line);
	for (char *letter = upper; *letter; letter++)
		*letter = (char)toupper((unsigned char)*letter);

	const char *hidden = at_find_run(upper, AT_HEX_DIGITS, SHORTEST_PDU, &length);
	for (size_t i = 0; i < COUNT_OF(secret_after); i++) {
		const char *mark = strstr(upper, secret_after[i]);

		if (mark && (!hidden || mark < hidden))
			hidden = mark + strlen(secret_after[i]);
	}
	if (hidden)
		snprintf(masked, size, "%.*s***", (int)(hidden - upper), line);
	else
		text_copy(masked, size, line);
}

void at_trace(const char *modem, enum trace_kind kind, const char *line)
{
	char masked[160];

	if (!log_wants(LOG_DEBUG))
		return;
	if (kind == TRACE_SENT || kind == TRACE_HEARD)
		at_mask(line, masked, sizeof masked);
	else
		snprintf(masked, sizeof masked, "(%zu characters)", strlen(line));
	log_debug("modem %s %s %s", modem,
	          kind == TRACE_SENT || kind == TRACE_SENT_CONTENT ? "->" : "<-", masked);
}
