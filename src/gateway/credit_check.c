#include "gateway/credit_check.h"

#include "base/amount.h"
#include "base/pattern.h"

enum {
	REPLY_TIMEOUTS = 3 /* command time-outs */
};

static const msec COLLECT_PAUSE = 250;

struct dialogue {
	struct gateway *gateway;
	const struct modem_config *modem;
	const _Atomic bool *stopping;
	struct ussd_reply reply;
};

static bool request(struct dialogue *dialogue, enum ussd_action action, const char *text,
                    struct fault *why)
{
	buffer_free(&dialogue->reply.text);
	/* It stays displaced if the request never reaches the modem. */
	dialogue->reply = (struct ussd_reply){ action, .scheduled = true, .displaced = true };
	if (*dialogue->stopping)
		return fault_set(why, "the service is stopping");
	return gateway_ussd(dialogue->gateway, dialogue->modem->name, text, &dialogue->reply, why);
}

static bool take_step(struct dialogue *dialogue, const char *text, struct fault *why)
{
	struct deadline by = deadline_after(REPLY_TIMEOUTS * dialogue->modem->command_timeout);
	bool answered = request(dialogue, USSD_SEND, text, why);

	while (dialogue->reply.pending && !deadline_passed(by)) {
		clock_sleep(COLLECT_PAUSE);
		answered = request(dialogue, USSD_COLLECT, "", why);
	}
	return answered;
}

static bool read_amount(const struct credit_settings *settings, struct credit_check *check)
{
	const char *reply = buffer_text(&check->reply);
	struct pattern *pattern = pattern_compile(settings->pattern, &check->why);
	struct pattern_span span;
	bool found = pattern && pattern_find(pattern, reply, &span) == PATTERN_MATCHES;

	pattern_free(pattern);
	if (!found)
		return fault_set(&check->why, "the reply does not match credit_pattern");
	return amount_read(reply, span.start, span.length,
	                   (enum decimal_mark)settings->decimal_mark, &check->amount,
	                   &check->why) ||
	       fault_within(&check->why, "what credit_pattern finds cannot be read; check that "
	                                 "setting and credit_decimal_mark");
}

struct credit_check credit_check_run(struct gateway *gateway, const struct modem_config *modem,
                                     const _Atomic bool *stopping)
{
	const struct credit_settings *settings = &modem->credit;
	struct dialogue dialogue = { gateway, modem, .stopping = stopping };
	struct credit_check check = { .outcome = CREDIT_NO_REPLY };
	bool answered = take_step(&dialogue, settings->ussd, &check.why);

	for (size_t i = 0; answered && dialogue.reply.menu && i < settings->answers.count; i++)
		answered = take_step(&dialogue, settings->answers.items[i], &check.why);
	buffer_add_text(&check.reply, buffer_text(&dialogue.reply.text));
	if (answered)
		check.outcome = read_amount(settings, &check) ? CREDIT_READ : CREDIT_UNREADABLE;
	else if (dialogue.reply.displaced || *stopping)
		check.outcome = CREDIT_POSTPONED;

	struct fault ignored; /* the modem closes a forgotten menu by itself */
	if (dialogue.reply.menu || dialogue.reply.pending)
		request(&dialogue, USSD_END, "", &ignored);
	buffer_free(&dialogue.reply.text);
	return check;
}
