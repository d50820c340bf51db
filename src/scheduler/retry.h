/* What a part's outcome means for its message: whether it is tried again, and when. */
#pragma once

#include "channel/channel.h"
#include "journal/outgoing.h"

/* Time for a report to show that the part left after all. */
#define CATCH_ALL_DELAY (30 * SECOND)

/* What other rows say of a message that has failed before. */
enum evidence {
	EVIDENCE_NONE,
	EVIDENCE_AGAINST_ROW, /* the SIM has sent since the message was first refused */
	EVIDENCE_AGAINST_SIM  /* rows that it refused at that time have gone after all */
};

/* What is known of a try, beyond its outcome. */
struct try_facts {
	int failures;       /* of this part, before this try */
	bool never_again;   /* the centre says that it has the part already */
	bool doubted;       /* an earlier try may have left */
	bool has_other;     /* another modem could take the retry */
	bool modem_failing; /* it is out of the rotation, so the message is hardly the cause */
	bool last_resort;   /* an urgent row, on a failing modem that is the only one */
	enum evidence evidence;
	msec throttled_for; /* since this part first was */
};

struct verdict {
	enum attempt_state state;
	enum row_status status; /* ROW_SENDING if the message goes on */
	const char *error_code; /* "" if the part was accepted */
	int failures;
	msec delay;
};

struct verdict retry_verdict(enum submit_outcome outcome, const struct try_facts *facts,
                             const struct sending_config *config);
