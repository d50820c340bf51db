#include "scheduler/retry.h"

static const msec FIRST_DELAY = 3 * SECOND;
static const msec LONGEST_DELAY = 15 * MINUTE;
static const msec LAST_RESORT_DELAY = 5 * SECOND;

static msec back_off(int earlier_failures, msec longest)
{
	msec delay = FIRST_DELAY;

	while (earlier_failures-- > 0 && delay < longest)
		delay *= 5;
	return least(delay, longest);
}

/* A full queue may be one phone's, and stay so for days. Its tries must leave room for others. */
static msec throttled_delay(msec throttled_for)
{
	return least(greatest(throttled_for / 4, SECOND), MINUTE);
}

static bool row_is_the_cause(const struct try_facts *facts, const struct sending_config *config)
{
	if (facts->modem_failing || facts->evidence == EVIDENCE_AGAINST_SIM)
		return false;
	/* A row that outlasted its attempts on a failing modem needs proof that the SIM works. */
	return facts->evidence == EVIDENCE_AGAINST_ROW || facts->failures < config->max_attempts;
}

struct verdict retry_verdict(enum submit_outcome outcome, const struct try_facts *facts,
                             const struct sending_config *config)
{
	struct verdict verdict = { ATTEMPT_FAILED, ROW_SENDING, "", facts->failures + 1,
		                   back_off(facts->failures, LONGEST_DELAY) };
	bool used_up = verdict.failures >= config->max_attempts;
	bool row_caused_it = row_is_the_cause(facts, config);
	bool ends = used_up && row_caused_it;

	switch (outcome) {
	case SUBMIT_ACCEPTED:
		return (struct verdict){ ATTEMPT_ACCEPTED, ROW_SENDING, "", 0, 0 };
	case SUBMIT_NOT_TRIED:
		return (struct verdict){ ATTEMPT_FAILED, ROW_SENDING, "", facts->failures, 0 };
	case SUBMIT_THROTTLED:
		return (struct verdict){ ATTEMPT_FAILED, ROW_SENDING, "", facts->failures,
			                 throttled_delay(facts->throttled_for) };
	case SUBMIT_NO_CREDIT:
		return (struct verdict){ ATTEMPT_FAILED, ROW_SENDING, "refused", facts->failures,
			                 facts->has_other ? 0 : LAST_RESORT_DELAY };
	case SUBMIT_TEMPORARY:
	case SUBMIT_REFUSED:
		verdict.error_code = outcome == SUBMIT_REFUSED ? "refused" : "network_error";
		if (facts->last_resort) {
			verdict.failures = (int)greatest(facts->failures, 1);
			verdict.delay = LAST_RESORT_DELAY;
		} else if (facts->has_other && !facts->failures) {
			verdict.delay = 0;
		}
		break;
	case SUBMIT_PERMANENT:
		verdict.error_code = "rejected";
		ends = row_caused_it;
		break;
	case SUBMIT_CATCH_ALL:
		verdict.state = ATTEMPT_DOUBTFUL;
		verdict.error_code = "modem_error";
		/* Each try may be a duplicate, so those beyond max_attempts grow rarer without end.
		 */
		verdict.delay =
			greatest(used_up ? back_off(facts->failures, NEVER / 5) : verdict.delay,
		                 CATCH_ALL_DELAY);
		break;
	case SUBMIT_IN_DOUBT:
		verdict.state = ATTEMPT_DOUBTFUL;
		verdict.error_code = "in_doubt";
		verdict.delay = facts->failures ? back_off(facts->failures - 1, LONGEST_DELAY) : 0;
		ends = used_up || config->on_doubt != DOUBT_RESEND || facts->never_again;
		break;
	}
	if (ends)
		verdict.status =
			outcome == SUBMIT_IN_DOUBT || facts->doubted ? ROW_UNKNOWN : ROW_FAILED;
	return verdict;
}
