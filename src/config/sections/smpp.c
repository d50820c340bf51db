#include "base/text.h"
#include "config/declare.h"
#include "config/draft.h"
#include "config/sections/smpp_url.h"
#include "sms/number.h"

#include <ctype.h>
#include <string.h>

enum {
	LONGEST_SENDER_NAME = 11
};

static bool is_printable_ascii(const char *text)
{
	while (*text >= ' ' && *text <= '~')
		text++;
	return !*text;
}

bool smpp_sender_check(const char *sender, struct fault *why)
{
	const char *digits = sender + (sender[0] == '+');
	size_t count = strspn(digits, "0123456789");

	if (count && !digits[count]
	            ? count <= NUMBER_MAX_DIGITS
	            : is_printable_ascii(sender) && strlen(sender) <= LONGEST_SENDER_NAME)
		return true;
	return fault_set(why,
	                 "a sender is a number without spaces, or a name of at most %d ASCII "
	                 "characters",
	                 LONGEST_SENDER_NAME);
}

static bool read_sender(const char *text, const char *folder, struct buffer *kept,
                        struct fault *why)
{
	return smpp_sender_check(text, why) && form_text.read(text, folder, kept, why);
}

static bool read_url(const char *text, const char *folder, struct buffer *kept, struct fault *why)
{
	struct smpp_url url;

	return smpp_url_parse(text, &url, why) && form_text.read(text, folder, kept, why);
}

static bool keep_up_to(size_t longest, const char *text, struct buffer *kept, struct fault *why)
{
	buffer_add_text(kept, text);
	return strlen(text) <= longest || fault_set(why, "it has at most %d bytes", (int)longest);
}

/* The lengths are those of SMPP 3.4, 4.1.1 and 4.4.1. */

static bool read_system_type(const char *text, const char *folder, struct buffer *kept,
                             struct fault *why)
{
	(void)folder;
	return keep_up_to(12, text, kept, why);
}

static bool read_service_type(const char *text, const char *folder, struct buffer *kept,
                              struct fault *why)
{
	(void)folder;
	return keep_up_to(5, text, kept, why);
}

static bool read_address_range(const char *text, const char *folder, struct buffer *kept,
                               struct fault *why)
{
	(void)folder;
	return keep_up_to(40, text, kept, why);
}

static bool keep_code(uint32_t highest, const char *text, struct buffer *kept, struct fault *why)
{
	bool hex = text[0] == '0' && tolower((unsigned char)text[1]) == 'x';
	char *end = NULL;
	unsigned long long code = strtoull(text, &end, hex ? 16 : 10);

	if (!isdigit((unsigned char)text[0]) || *end || code > highest)
		return fault_set(why, "write a number up to %lu, in decimal or after 0x in hex",
		                 (unsigned long)highest);
	buffer_format(kept, "%llu", code);
	return true;
}

static bool read_octet(const char *text, const char *folder, struct buffer *kept, struct fault *why)
{
	(void)folder;
	return text_alike(text, "auto") || keep_code(UINT8_MAX, text, kept, why);
}

static bool read_status(const char *text, const char *folder, struct buffer *kept,
                        struct fault *why)
{
	(void)folder;
	return keep_code(UINT32_MAX, text, kept, why);
}

static const struct text_form form_link_url = {
	.name = "a URL", .comments = COMMENT_AFTER_URL, .read = read_url, .over_http = true
};
static const struct text_form form_sender = { .name = "a name or a number",
	                                      .read = read_sender,
	                                      .over_http = true };
static const struct text_form form_system_type = { .name = "text",
	                                           .read = read_system_type,
	                                           .over_http = true };
static const struct text_form form_service_type = { .name = "text",
	                                            .read = read_service_type,
	                                            .over_http = true };
static const struct text_form form_address_range = { .name = "text",
	                                             .read = read_address_range,
	                                             .over_http = true };
static const struct text_form form_octet = { .name = "a number",
	                                     .read = read_octet,
	                                     .over_http = true };
static const struct text_form form_command_status = {
	.name = "a number", .separators = ", \t", .read = read_status, .over_http = true
};

static const char *const bindings[] = { "transceiver", "pair", "transmitter", NULL };
static const char *const alphabets[] = { "gsm", "latin1", "ucs2", NULL };
static const char *const default_alphabets[] = { "gsm", "latin1", NULL };
static const char *const joinings[] = { "header", "sar", "payload", NULL };
static const char *const receipt_units[] = { "part", "message", NULL };
static const char *const id_bases[] = { "auto", "same", "hex_decimal", "decimal_hex", NULL };

#define NUMBERING(address, field)                                                                  \
	.name = #address "_" #field, .offset = offsetof(OWNER, address##_numbering.field),         \
	.type = &type_text, .form = &form_octet, REOPENS

#define OWNER struct smpp_config
const struct setting smpp_settings[] = {
	{ TEXT(url, form_link_url), REOPENS,
	  .help = "Required: `smpp://SYSTEM_ID@host:2775`, or `smpps://` for TLS. Further hosts "
	          "follow after commas." },
	{ TEXT(password, form_password), .secret = true, REOPENS,
	  .help = "The account's password." },
	{ TEXT(sender, form_sender), REOPENS,
	  .help = "The sender id of rows that have none. Unset: the carrier chooses." },
	{ NUMBER(in_flight, 1, SMPP_MAX_IN_FLIGHT), .preset = "10", REOPENS,
	  .help = "The most parts that wait for the centre's answer at once. If the connection "
	          "breaks, these are in doubt." },
	{ NUMBER(rate, 0, 1000000), .preset = "0", REOPENS,
	  .help = "The most parts a second. 0: no limit." },
	{ CHOICE(bind, bindings), .preset = "transceiver", REOPENS,
	  .help = "One connection for both directions, one for each, or one that only sends." },
	{ NUMBER(receive_port, 0, UINT16_MAX), .preset = "0", REOPENS,
	  .help = "With `bind = pair`: the receiver's port. 0: the one in `url`." },
	{ TEXT(ca_file, form_path), REOPENS,
	  .help = "With `smpps://`: certificates to trust, in place of the system's." },
	{ TEXT(account, form_name), REOPENS,
	  .help = "Links with the same one share their receipts and incoming messages. Unset: "
	          "those with the same system id and first host do." },
	{ TEXT(system_type, form_system_type), REOPENS, .help = "If the carrier asks for one." },
	{ TEXT(service_type, form_service_type), REOPENS, .help = "If the carrier asks for one." },
	{ TEXT(address_range, form_address_range), REOPENS,
	  .help = "The numbers whose messages to receive, if the carrier asks for them." },
	{ NUMBERING(sender, ton),
	  .help = "The sender's type of number. Unset: from its spelling." },
	{ NUMBERING(sender, npi),
	  .help = "The sender's numbering plan. Unset: from its spelling." },
	{ NUMBERING(recipient, ton),
	  .help = "The recipient's type of number. Unset: 1 if it is international, else 0." },
	{ NUMBERING(recipient, npi), .help = "The recipient's numbering plan. Unset: 1." },
	{ CHOICE(alphabet, alphabets), .preset = "gsm", REOPENS,
	  .help = "How text is sent. Text that does not fit this alphabet goes as UCS-2." },
	{ CHOICE(default_alphabet, default_alphabets), .preset = "gsm", REOPENS,
	  .help = "What the centre means by `data_coding` 0, in both directions." },
	{ CHOICE(long_messages, joinings), .preset = "header", REOPENS,
	  .help = "How a long message is sent: in parts with a header, in parts with `sar_` "
	          "fields, or whole in `message_payload`." },
	{ CHOICE(receipt_ids, id_bases), .preset = "auto", REOPENS,
	  .help = "The base of a message's id in the centre's answer, and then in its receipt." },
	{ CHOICE(receipt_per, receipt_units), .preset = "part", REOPENS,
	  .help = "Whether the centre sends a receipt for each part, or one for a whole message." },
	{ SWITCH(receipt_recipient), .preset = "yes", REOPENS,
	  .help = "Whether a receipt names the message's recipient. If not, only its id counts." },
	{ DURATION(max_validity, 0, 30 * DAY), .preset = "30d", REOPENS,
	  .help = "The longest validity period that the centre allows. 0s: none is sent." },
	{ LIST(no_credit_status, form_command_status), REOPENS,
	  .help = "The carrier's codes for an empty account, such as `0x401`." },
	{ DURATION(send_timeout, 1, HOUR), .preset = "60s", REOPENS,
	  .help = "The longest wait for the centre's answer. A part is then in doubt." },
	{ DURATION(connect_timeout, 1, HOUR), .preset = "10s", REOPENS,
	  .help = "The longest wait for a connection, and then for the bind." },
	{ DURATION(keep_alive, 1, DAY), .preset = "30s", REOPENS,
	  .help = "How often the connection is tested with `enquire_link`." },
	{ DURATION(reconnect_delay, 1, HOUR), .preset = "1s", REOPENS,
	  .help = "The pause before connecting again. It doubles with each failure, up to 32 "
	          "times this, but not beyond a minute." },
	{ TEXT(inbox, form_name),
	  .help = "The database for messages from a phone that no database has written to through "
	          "this link. Required when there are several." },
	{ PHONE_ID },
	{ SWITCH(reserved), .preset = "no", .help = "As for a modem." },
	{ QUOTA(per_minute), .preset = "0", .help = "The most parts a minute. 0: no limit." },
	{ QUOTA(per_hour), .preset = "0", .help = "The most parts an hour. 0: no limit." },
	{ QUOTA(per_day), .preset = "0", .help = "The most parts a day. 0: no limit." },
	{ QUOTA(per_month), .preset = "0", .help = "The most parts a month. 0: no limit." },
	{ 0 },
};

static bool refuse(struct draft *draft, const struct smpp_config *link, const char *setting,
                   const char *mistake, struct fault *why)
{
	draft_blame(draft, link, setting);
	return fault_set(why, "[smpp %s] %s", link->name, mistake);
}

bool smpp_relate(struct draft *draft, const struct smpp_config *link, struct fault *why)
{
	struct smpp_url url;

	if (!link->url || !smpp_url_parse(link->url, &url, why))
		return refuse(draft, link, "url", "needs its url, as in smpp://SYSTEM_ID@host:2775",
		              why);
	if (link->password && strlen(link->password) >= SMPP_LOGIN_SIZE)
		return refuse(draft, link, "password", "has a password of more than 63 bytes", why);
	if (link->ca_file && !url.tls)
		return refuse(draft, link, "ca_file",
		              "has a ca_file, but does not use TLS; begin its url with smpps://",
		              why);
	if (link->receive_port && link->bind != SMPP_AS_PAIR)
		return refuse(draft, link, "receive_port",
		              "has a receive_port, which needs bind = pair", why);
	return true;
}
