#include "http/api/sendsms_content.h"

#include "base/charset.h"
#include "base/utf16.h"
#include "database/layout_traits.h"
#include "events/dlr_url.h"

#include <string.h>
#include <unistr.h>

enum {
	UNSET = -1,
	YEAR_IN_MINUTES = 366 * 24 * 60,
	SHORTEST_VALIDITY = 5, /* minutes, as in TS 23.040 */
	PORTS_ELEMENT = 5
};

/* The values of `coding`. */
enum {
	SEVEN_BIT,
	EIGHT_BIT,
	UCS2
};

enum option {
	DLR_MASK,
	MCLASS,
	PID,
	RPI,
	ALT_DCS,
	MWI,
	CODING,
	COMPRESS,
	VALIDITY,
	DEFERRED,
	PRIORITY,
	OPTION_COUNT
};

static const struct {
	const char *name;
	const char *title; /* in Kannel's answer */
	int highest;
	int highest_served;
} options[OPTION_COUNT] = {
	[DLR_MASK] = { "dlr-mask", "DLR-Mask", 127, 127 },
	[MCLASS] = { "mclass", "MClass", 3, 3 },
	[PID] = { "pid", "PID", 255, 0 },
	[RPI] = { "rpi", "RPI", 2, 0 },
	[ALT_DCS] = { "alt-dcs", "Alt-DCS", 1, 1 },
	[MWI] = { "mwi", "MWI", 7, UNSET },
	[CODING] = { "coding", "Coding", UCS2, UCS2 },
	[COMPRESS] = { "compress", "Compress", 1, 0 },
	[VALIDITY] = { "validity", "Validity", YEAR_IN_MINUTES, YEAR_IN_MINUTES },
	[DEFERRED] = { "deferred", "Deferred", YEAR_IN_MINUTES, YEAR_IN_MINUTES },
	[PRIORITY] = { "priority", "Priority", 3, 3 },
};

static bool read_options(const json_t *fields, int64_t values[static OPTION_COUNT],
                         struct fault *why)
{
	for (enum option option = 0; option < OPTION_COUNT; option++) {
		const char *text = json_text_at(fields, options[option].name);
		int64_t *value = &values[option];

		*value = UNSET;
		if (text && (!text_to_number(text, value) || *value < UNSET ||
		             *value > options[option].highest))
			return fault_set(why, "%s field misformed, rejected",
			                 options[option].title);
		if (*value > options[option].highest_served)
			return fault_set(why, "%s field not supported, rejected",
			                 options[option].title);
	}
	if (json_text_at(fields, "binfo"))
		return fault_set(why, "BInfo field not supported, rejected");
	return !json_text_at(fields, "meta-data") ||
	       fault_set(why, "Meta-Data field not supported, rejected");
}

static bool read_udh(const json_t *udh, struct sms_ports *ports, struct fault *why)
{
	const uint8_t *bytes = (const uint8_t *)json_string_value(udh);
	size_t length = json_string_length(udh);

	if (!length)
		return true;
	if (length != bytes[0] + 1U)
		return fault_set(why, "UDH field misformed, rejected");
	if (length != 7 || bytes[1] != PORTS_ELEMENT || bytes[2] != 4)
		return fault_set(why, "UDH field not supported, rejected: only 16-bit ports are; "
		                      "send a long message whole, and it is split");
	*ports = (struct sms_ports){ true, (uint16_t)(bytes[5] << 8 | bytes[6]),
		                     (uint16_t)(bytes[3] << 8 | bytes[4]) };
	return true;
}

/* NULL if they are not in that character set. Release it with free(). */
static char *decode(const char *charset, const char *bytes, size_t *length)
{
	if (text_alike(charset, "UTF-8"))
		return u8_check((const uint8_t *)bytes, *length) ? NULL
		                                                 : memory_copy(bytes, *length);
	if (text_alike(charset, "UTF-16BE"))
		return utf16_to_utf8(bytes, length, true);
	return charset_to_utf8(charset, bytes, length);
}

static bool read_text(const json_t *fields, int64_t coding, struct buffer *body, struct fault *why)
{
	const json_t *text = json_object_get(fields, "text");
	const char *charset = json_text_at(fields, "charset");
	size_t length = json_string_length(text);

	if (!length)
		return fault_set(why, "Empty text not supported, rejected");
	if (coding == EIGHT_BIT) {
		buffer_add_hex(body, json_string_value(text), length);
		return true;
	}
	if (!charset)
		charset = coding == UCS2 ? "UTF-16BE" : "UTF-8";

	char *decoded = decode(charset, json_string_value(text), &length);
	bool valid = decoded && !memchr(decoded, '\0', length);

	if (valid)
		buffer_add(body, decoded, length);
	free(decoded);
	return valid || fault_set(why, "Charset or body misformed, rejected");
}

static bool read_dlr(const struct request *request, const char *url, int mask,
                     struct new_message *message, struct fault *why)
{
	message->want_report = mask & DLR_FROM_NETWORK;
	if (!url)
		return true;
	if ((!text_starts_with(url, "http://") && !text_starts_with(url, "https://")) ||
	    strlen(url) > LONGEST_DLR_URL || u8_check((const uint8_t *)url, strlen(url)))
		return fault_set(why, "DLR-URL field misformed, rejected");
	if (!mask)
		return true;
	message->dlr_url = url;
	message->dlr_mask = mask;
	return dlr_url_allowed_by(&request->config->sendsms, url) ||
	       fault_set(why, "DLR-URL not allowed, rejected: it must begin with one of dlr_urls "
	                      "under [sendsms]");
}

static void set_times(const int64_t *values, struct new_message *message)
{
	msec due = clock_wall() + greatest(values[DEFERRED], 0) * MINUTE;

	if (values[DEFERRED] > 0)
		message->send_at = due;
	if (values[VALIDITY] != UNSET)
		message->expires_at =
			due + (values[VALIDITY] ? values[VALIDITY] : SHORTEST_VALIDITY) * MINUTE;
}

bool sendsms_read_message(const struct request *request, const json_t *fields,
                          struct new_message *message, struct buffer *body, struct fault *why)
{
	int64_t values[OPTION_COUNT];

	*message = (struct new_message){ .sender = json_text_at(fields, "from"),
		                         .campaign = json_text_at(fields, "account") };
	if (!read_udh(json_object_get(fields, "udh"), &message->ports, why) ||
	    !read_options(fields, values, why))
		return false;
	if (values[CODING] == UNSET)
		values[CODING] = message->ports.present ? EIGHT_BIT : SEVEN_BIT;
	if (!read_dlr(request, json_text_at(fields, "dlr-url"), (int)greatest(values[DLR_MASK], 0),
	              message, why) ||
	    !read_text(fields, values[CODING], body, why))
		return false;
	message->body = buffer_text(body);
	if (values[CODING] == EIGHT_BIT)
		message->coding = CODING_BINARY;
	/* Another's table has no column for it, and the same text arrives without. */
	else if (values[CODING] == UCS2 && layout_traits(request->database)->owns_tables)
		message->coding = CODING_UCS2;
	message->flash = values[MCLASS] == 0;
	message->message_class = (uint8_t)greatest(values[MCLASS], 0);
	message->priority = (int)greatest(values[PRIORITY], 0);
	set_times(values, message);
	return true;
}
