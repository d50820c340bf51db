#include "smpp/status.h"

#include "smpp/pdu.h"

#include <stdlib.h>

enum {
	ALREADY_BOUND = 0x05,
	BIND_FAILED = 0x0D,
	INVALID_PASSWORD = 0x0E,
	INVALID_SYSTEM_ID = 0x0F,
	INVALID_SYSTEM_TYPE = 0x53
};

static const struct meaning {
	uint32_t status;
	enum submit_outcome outcome;
	const char *words;
	bool about_sender; /* the row is at fault, if it chose the sender */
} meanings[] = {
	{ 0x01, SUBMIT_PERMANENT, "the message's length is wrong", false },
	{ 0x02, SUBMIT_REFUSED, "the command's length is wrong", false },
	{ SMPP_INVALID_COMMAND, SUBMIT_REFUSED, "it does not know the command", false },
	{ SMPP_NOT_BOUND, SUBMIT_TEMPORARY, "the connection is not bound for sending", false },
	{ ALREADY_BOUND, SUBMIT_REFUSED, "the account is already bound", false },
	{ 0x07, SUBMIT_REFUSED, "it gives no receipts", false },
	{ 0x08, SUBMIT_TEMPORARY, "a system error", false },
	{ 0x0A, SUBMIT_REFUSED, "the sender id is not allowed", true },
	{ 0x0B, SUBMIT_PERMANENT, "the recipient is invalid", false },
	{ BIND_FAILED, SUBMIT_REFUSED, "the bind failed", false },
	{ INVALID_PASSWORD, SUBMIT_REFUSED, "the password is wrong", false },
	{ INVALID_SYSTEM_ID, SUBMIT_REFUSED, "the system id is wrong", false },
	{ SMPP_QUEUE_FULL, SUBMIT_THROTTLED, "its queue is full", false },
	{ 0x15, SUBMIT_REFUSED, "service_type is wrong", false },
	{ 0x43, SUBMIT_REFUSED, "esm_class is wrong; try another value of long_messages", false },
	{ 0x45, SUBMIT_REFUSED, "it gives no reason; check the account's credit", false },
	{ 0x48, SUBMIT_REFUSED, "the sender's type of number is wrong; see sender_ton", true },
	{ 0x49, SUBMIT_REFUSED, "the sender's numbering plan is wrong; see sender_npi", true },
	{ 0x50, SUBMIT_REFUSED, "the recipient's type of number is wrong; see recipient_ton",
	  false },
	{ 0x51, SUBMIT_REFUSED, "the recipient's numbering plan is wrong; see recipient_npi",
	  false },
	{ INVALID_SYSTEM_TYPE, SUBMIT_REFUSED, "system_type is wrong", false },
	{ SMPP_THROTTLED, SUBMIT_THROTTLED, "parts come faster than the account allows", false },
	{ 0x62, SUBMIT_REFUSED, "the validity period is wrong", false },
	{ 0x64, SUBMIT_TEMPORARY, "a temporary error", false },
	{ SMPP_PERMANENT_ERROR, SUBMIT_PERMANENT, "a permanent error", false },
	{ 0x66, SUBMIT_PERMANENT, "the message was rejected", false },
	{ 0xC1, SUBMIT_REFUSED, "it allows no optional field; try long_messages = header", false },
	{ 0xFE, SUBMIT_TEMPORARY, "the delivery failed", false },
};

/* Each carrier has its own code for an empty account, and for a barred recipient. */
static const struct meaning unknown = {
	.outcome = SUBMIT_REFUSED,
	.words = "a code of the carrier's own; look it up, and check the account's credit"
};

static const struct meaning no_credit = { .outcome = SUBMIT_NO_CREDIT,
	                                  .words = "the account has no credit" };

static const struct meaning *meaning_of(uint32_t status)
{
	for (size_t i = 0; i < COUNT_OF(meanings); i++)
		if (meanings[i].status == status)
			return &meanings[i];
	return &unknown;
}

static bool is_listed(const struct text_list *codes, uint32_t status)
{
	for (size_t i = 0; i < codes->count; i++)
		if (strtoul(codes->items[i], NULL, 10) == status)
			return true;
	return false;
}

void smpp_judge_refusal(const struct smpp_config *config, const struct channel_part *part,
                        uint32_t status, struct submit_result *result)
{
	const struct meaning *meaning =
		is_listed(&config->no_credit_status, status) ? &no_credit : meaning_of(status);

	result->outcome =
		meaning->about_sender && part->sender ? SUBMIT_PERMANENT : meaning->outcome;
	fault_format(&result->why, "the centre refused with status 0x%02lX: %s",
	             (unsigned long)status, meaning->words);
}

static const char *bind_advice(uint32_t command, uint32_t status)
{
	if (status == INVALID_PASSWORD || status == INVALID_SYSTEM_ID)
		return "check password, and the system id in url";
	if (status == ALREADY_BOUND)
		return "stop the other program that uses it, or ask the carrier for more binds";
	if (status == SMPP_INVALID_COMMAND && command == SMPP_BIND_TRANSCEIVER)
		return "set bind = pair";
	return "check password, system_type and bind, and that the carrier knows this machine's "
	       "address";
}

void smpp_explain_refused_bind(uint32_t command, uint32_t status, struct fault *why)
{
	const struct meaning *meaning = meaning_of(status);

	fault_format(why, "the centre refused the bind with status 0x%02lX: %s; %s",
	             (unsigned long)status,
	             meaning == &unknown ? "a code of the carrier's own" : meaning->words,
	             bind_advice(command, status));
}
