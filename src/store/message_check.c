/* Whether a message can be sent. */
#include "store/messages.h"

#include "sheet/cell.h"

#include <sodium.h>
#include <string.h>
#include <unistr.h>

bool message_plan_body(const struct sms_content *content, int max_parts, struct sms_plan *plan,
                       struct row_error *error)
{
	struct fault why;

	if (!content->length)
		return row_error_set(error, "empty_body", "the body is empty");
	if (!sms_plan(content, plan, &why))
		return row_error_set(error, "bad_text", "%s", why.text);
	return plan->parts <= (unsigned)max_parts ||
	       row_error_set(error, "too_long", "the body needs %u parts, and max_parts is %d",
	                     plan->parts, max_parts);
}

bool message_check_content(const struct new_message *message, const struct sending_config *rules,
                           struct message_check *check)
{
	struct sms_content content = { message->body,
		                       strlen(message->body),
		                       message->coding == CODING_BINARY,
		                       message->ports,
		                       (sms_language)rules->language,
		                       .as_ucs2 = message->coding == CODING_UCS2 };

	check->field = "body";
	if (!content.binary)
		return message_plan_body(&content, rules->max_parts, &check->plan, &check->error);

	unsigned char *bytes = memory_new(content.length / 2 + 1, 1);
	bool is_hex = sodium_hex2bin(bytes, content.length / 2, message->body, content.length, NULL,
	                             &content.length, NULL) == 0;

	content.bytes = (const char *)bytes;

	bool fits =
		is_hex ? message_plan_body(&content, rules->max_parts, &check->plan, &check->error)
		       : row_error_set(&check->error, "bad_text",
	                               "the body should be pairs of hex digits");
	free(bytes);
	return fits;
}

bool message_check_body(const char *body, const struct sending_config *rules,
                        struct message_check *check)
{
	return message_check_content(&(struct new_message){ .body = body }, rules, check);
}

bool message_check_campaign(const char *name, struct fault *why)
{
	const uint8_t *bytes = (const uint8_t *)name;
	size_t length = strlen(name);

	if (u8_check(bytes, length) || u8_mbsnlen(bytes, length) > LONGEST_CAMPAIGN)
		return fault_set(why, "it must be UTF-8, and at most %d characters long",
		                 LONGEST_CAMPAIGN);
	for (size_t i = 0; i < length; i++)
		if (bytes[i] < ' ')
			return fault_set(why, "it may not hold a tab or a line break");
	/* Some engines ignore spaces at the end, and browsers remove those names from an address.
	 */
	if (length && (name[0] == ' ' || name[length - 1] == ' '))
		return fault_set(why, "it may not begin or end with a space");
	return !(text_equal(name, ".") || text_equal(name, "..")) ||
	       fault_set(why, "it may not be only dots");
}

static bool check_options(const struct new_message *message, struct message_check *check)
{
	const uint8_t *ref = (const uint8_t *)message->client_ref;
	size_t length = ref ? strlen(message->client_ref) : 0;
	struct row_error *error = &check->error;
	struct fault why;

	check->field = "campaign";
	if (message->campaign && !message_check_campaign(message->campaign, &why))
		return row_error_set(error, "bad_campaign", "bad campaign: %s", why.text);
	check->field = "sender";
	if (message->sender && !sender_check(message->sender, &why))
		return row_error_set(error, "bad_text", "%s", why.text);
	check->field = "client_ref";
	if (length && (u8_check(ref, length) || u8_mbsnlen(ref, length) > LONGEST_CLIENT_REF ||
	               ref[length - 1] == ' '))
		return row_error_set(
			error, "bad_text",
			"a client_ref is at most %d characters of UTF-8, with no space at its end",
			LONGEST_CLIENT_REF);
	check->field = "route";
	if (message->route && (strlen(message->route) >= NAME_SIZE ||
	                       u8_check((const uint8_t *)message->route, strlen(message->route))))
		return row_error_set(error, "bad_route", "no modem or group can have that name");
	check->field = "ports";
	if (message->ports.present && !message->ports.destination)
		return row_error_set(error, "bad_text", "the destination port may not be 0");
	check->field = "message_class";
	return message->message_class <= 3 ||
	       row_error_set(error, "bad_text", "the message class is at most 3");
}

bool message_check(const struct new_message *message, const struct sending_config *rules,
                   struct message_check *check)
{
	struct fault why;

	if (!check_options(message, check))
		return false;
	check->field = "recipient";
	if (!number_parse(message->recipient, strlen(message->recipient), &check->number, &why))
		return row_error_set(&check->error, "bad_recipient", "bad recipient: %s", why.text);

	const char *visible = message->body;
	size_t length = strlen(visible);

	cell_trim(&visible, &length);
	check->field = "body";
	if (!length)
		return row_error_set(&check->error, "empty_body",
		                     "the body is empty, or only spaces");
	return message_check_content(message, rules, check);
}
