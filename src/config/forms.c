/* The kinds of text that settings take, each checked and brought to one spelling. */
#include "base/net.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/text.h"
#include "config/settings.h"
#include "modem/profile.h"
#include "port/usb_name.h"
#include "sms/country.h"
#include "sms/number.h"

#include <ctype.h>
#include <curl/curl.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static bool made_of(const char *text, const char *characters)
{
	return !text[strspn(text, characters)];
}

static bool starts_alike(const char *text, const char *start)
{
	return strncasecmp(text, start, strlen(start)) == 0;
}

/* Adds the digits of `text`, and counts them. 0 if it holds anything else but `fillers`. */
static size_t keep_digits(const char *text, const char *fillers, struct buffer *kept)
{
	size_t count = 0;

	for (; *text; text++) {
		if (isdigit((unsigned char)*text)) {
			buffer_add(kept, text, 1);
			count++;
		} else if (!strchr(fillers, *text)) {
			return 0;
		}
	}
	return count;
}

static bool read_text(const char *text, const char *folder, struct buffer *kept, struct fault *why)
{
	(void)folder;
	(void)why;
	buffer_add_text(kept, text);
	return true;
}

static void mask_whole(const char *kept, struct buffer *shown)
{
	(void)kept;
	buffer_add_text(shown, SECRET_MASK);
}

const struct text_form form_text = { .name = "text", .read = read_text, .over_http = true };
const struct text_form form_keyword = {
	.name = "a word", .separators = COMMAS, .read = read_text, .over_http = true
};
const struct text_form form_sql = {
	.name = "SQL", .comments = COMMENT_NEVER, .read = read_text, .mask = mask_whole
};
const struct text_form form_password = { .name = "text",
	                                 .comments = COMMENT_NEVER,
	                                 .read = read_text,
	                                 .mask = mask_whole,
	                                 .over_http = true };

static bool read_pattern(const char *text, const char *folder, struct buffer *kept,
                         struct fault *why)
{
	struct pattern *pattern = pattern_compile(text, why);

	if (!pattern)
		return false;
	pattern_free(pattern);
	return read_text(text, folder, kept, why);
}

const struct text_form form_pattern = { .name = "a regular expression",
	                                .comments = COMMENT_NEVER,
	                                .read = read_pattern,
	                                .over_http = true };

static bool read_path(const char *text, const char *folder, struct buffer *kept, struct fault *why)
{
	if (text_starts_with(text, "~/"))
		return fault_set(why, "only a shell knows what ~ means; write the whole path");

	char *path = path_from(folder, text);
	buffer_add_text(kept, path);
	free(path);
	return true;
}

const struct text_form form_path = { .name = "a path", .read = read_path };

static bool read_sqlite_url(const char *path, const char *folder, struct buffer *kept,
                            struct fault *why)
{
	if (text_starts_with(path, "//"))
		path += strlen("//");
	if (!*path || text_equal(path, ":memory:"))
		return fault_set(why, "SQLite needs a file, as in sqlite:sms.db");
	buffer_add_text(kept, "sqlite:");
	return read_path(path, folder, kept, why);
}

static bool read_url(const char *text, const char *folder, struct buffer *kept, struct fault *why)
{
	size_t scheme = strspn(text, LETTERS DIGITS "+");

	if (!scheme || text[scheme] != ':')
		return fault_set(why, "this is no URL; write postgresql://user@host/name, "
		                      "mysql://user@host/name or sqlite:PATH");
	if (starts_alike(text, "sqlite:"))
		return read_sqlite_url(text + scheme + 1, folder, kept, why);
	buffer_add_text(kept, text);
	for (size_t i = 0; i < scheme; i++)
		kept->bytes[i] = (char)tolower((unsigned char)text[i]);
	return true;
}

static bool is_only_tls_mode(const char *options)
{
	return text_starts_with(options, "?sslmode=") &&
	       names_include("disable allow prefer require verify-ca verify-full",
	                     options + strlen("?sslmode="));
}

/* Shows only what cannot be part of a password, however badly that was escaped. */
static void mask_url(const char *kept, struct buffer *shown)
{
	const char *rest = strchr(kept, ':') + 1;
	const char *last_at = strrchr(rest, '@');
	const char *options = rest + strcspn(rest, "?;");

	if (text_starts_with(kept, "sqlite:")) {
		buffer_add_text(shown, kept);
		return;
	}
	buffer_add(shown, kept, (size_t)(rest - kept));
	if (!text_starts_with(rest, "//") || (last_at && options < last_at)) {
		buffer_add_text(shown, SECRET_MASK);
		return;
	}

	const char *colon = strchr(rest, ':');
	if (last_at && colon && colon < last_at) {
		buffer_format(shown, "%.*s:" SECRET_MASK, (int)(colon - rest), rest);
		rest = last_at;
	}
	buffer_format(shown, "%.*s%s", (int)(options - rest), rest,
	              !*options || is_only_tls_mode(options) ? options : "?" SECRET_MASK);
}

const struct text_form form_url = { .name = "a URL",
	                            .comments = COMMENT_AFTER_URL,
	                            .read = read_url,
	                            .mask = mask_url,
	                            .over_http = true };

static bool read_web_url(const char *text, const char *folder, struct buffer *kept,
                         struct fault *why)
{
	CURLU *url = curl_url();
	bool valid = (starts_alike(text, "http://") || starts_alike(text, "https://")) &&
	             curl_url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK;

	curl_url_cleanup(url);
	return valid ? read_url(text, folder, kept, why)
	             : fault_set(why, "write https://host/path, or http://host/path");
}

/* Its path may be a secret too. */
const struct text_form form_web_url = { .name = "a URL",
	                                .comments = COMMENT_AFTER_URL,
	                                .read = read_web_url,
	                                .mask = mask_whole,
	                                .over_http = true };

static bool read_listen(const char *text, const char *folder, struct buffer *kept,
                        struct fault *why)
{
	struct net_address address;

	if (text_alike(text, "off"))
		return true;
	if (!net_parse_address(text, -1, &address, why))
		return fault_set(why, "write HOST:PORT, as in 127.0.0.1:8160, or off");
	return read_text(text, folder, kept, why);
}

const struct text_form form_listen = { .name = "HOST:PORT, or off",
	                               .read = read_listen,
	                               .over_http = true };

static bool read_zookeeper(const char *text, const char *folder, struct buffer *kept,
                           struct fault *why)
{
	const char *node = strchr(text, '/');

	(void)folder;
	if (!node || node == text || !node[1] || node[1] == '/')
		return fault_set(why, "write HOST:PORT,.../PATH, as in zk1:2181,zk2:2181/db/hosts");
	for (; text < node; text++)
		if (!isblank((unsigned char)*text))
			buffer_add(kept, text, 1);
	buffer_add_text(kept, node);
	return true;
}

const struct text_form form_zookeeper = { .name = "HOST:PORT,.../PATH", .read = read_zookeeper };

static bool read_name(const char *text, const char *folder, struct buffer *kept, struct fault *why)
{
	if (strlen(text) >= NAME_SIZE)
		return fault_set(why, "a name has at most %d bytes", NAME_SIZE - 1);
	for (const char *at = text; *at; at++)
		if ((uint8_t)*at < 0x80 && !strchr(LETTERS DIGITS "_-.", *at))
			return fault_set(why, "a name is one word of letters, digits, '_', '-' and "
			                      "'.', such as office-1");
	/* It could not stand in a URL's path, or name a folder. */
	if (*text && made_of(text, "."))
		return fault_set(why, "a name needs more than dots");
	return read_text(text, folder, kept, why);
}

const struct text_form form_name = {
	.name = "a name", .separators = COMMAS " \t", .read = read_name, .over_http = true
};

static bool read_family(const char *text, const char *folder, struct buffer *kept,
                        struct fault *why)
{
	const struct modem_profile *profile = profile_named(text);

	if (text_alike(text, "auto"))
		return true;
	if (!profile)
		return fault_set(why, "there is no such family; name a maker such as quectel or "
		                      "simcom, or remove the line to have it detected");
	return read_text(profile->family, folder, kept, why);
}

const struct text_form form_family = { .name = "a name", .read = read_family, .over_http = true };

/* `digits` start with a calling code. */
static bool has_trunk_zero(const char *digits)
{
	size_t code = country_code_length(digits);

	return strlen(digits) > code && digits[code] == '0' && !country_of(digits)->keeps_zero;
}

static bool read_prefix(const char *text, const char *folder, struct buffer *kept,
                        struct fault *why)
{
	size_t exit_code = text[0] == '+';

	(void)folder;
	/* As in a recipient, where 000 and 0011 are other countries' ways to dial out. */
	if (text_starts_with(text, "00") && text[2] != '0' && !text_starts_with(text, "0011"))
		exit_code = strlen("00");
	buffer_add_text(kept, exit_code ? "+" : "");

	/* "+44 7" is one prefix, while "07 08" is more likely two. */
	size_t digits = keep_digits(text + exit_code, exit_code ? " -()" : "-()", kept);
	/* A recipient that is spelled so loses that 0, and would never match. */
	if (digits && exit_code && strpbrk(text, " -(") && has_trunk_zero(kept->bytes + 1))
		return fault_set(why, "leave out the 0 after the calling code in '%.30s'", text);
	return (digits && digits <= NUMBER_MAX_DIGITS) ||
	       fault_set(why,
	                 "'%.30s' is not a prefix; write the first digits, with commas between "
	                 "prefixes, as in +1, +447, 07",
	                 text);
}

const struct text_form form_prefix = { .name = "a prefix such as +447 or 07",
	                               .separators = COMMAS,
	                               .read = read_prefix,
	                               .over_http = true };

static bool read_country(const char *text, const char *folder, struct buffer *kept,
                         struct fault *why)
{
	if (text[0] == '+')
		text++;
	else if (text_starts_with(text, "00"))
		text += strlen("00");
	if (!*text || *text == '0' || strlen(text) > 3 || !made_of(text, DIGITS))
		return fault_set(why, "write the calling code, such as 1, 44 or 86");
	return read_text(text, folder, kept, why);
}

const struct text_form form_country = { .name = "1 to 3 digits",
	                                .read = read_country,
	                                .over_http = true };

static bool read_device(const char *text, const char *folder, struct buffer *kept,
                        struct fault *why)
{
	struct net_address address;

	if (starts_alike(text, "tcp://")) {
		text += strlen("tcp://");
		buffer_format(kept, "tcp://%s", text);
		return net_parse_address(text, -1, &address, why);
	}
	if (strstr(text, "://"))
		return fault_set(why, "a modem on the network is written tcp://HOST:PORT");
	if (is_usb_name(text))
		return usb_name_check(text, why) && read_text(text, folder, kept, why);
	if (text_starts_with(text, "serial:") || text_starts_with(text, "stream:"))
		return read_text(text, folder, kept, why);

	size_t length = strlen(text);
	length -= length && text[length - 1] == ':'; /* "COM3:", as DOS and Gammu spell it */
	if (starts_alike(text, "COM") &&
	    strlen("COM") + strspn(text + strlen("COM"), DIGITS "*?") == length) {
		buffer_add(kept, text, length);
		return true;
	}
	return read_path(text, folder, kept, why);
}

const struct text_form form_device = { .name = "a port", .read = read_device, .over_http = true };

static bool read_imei(const char *text, const char *folder, struct buffer *kept, struct fault *why)
{
	(void)folder;
	return keep_digits(text, " -/", kept) == 15 ||
	       fault_set(why, "an IMEI has 15 digits; 'smsbridge scan' shows it");
}

const struct text_form form_imei = { .name = "15 digits", .read = read_imei, .over_http = true };

static bool read_pin(const char *text, const char *folder, struct buffer *kept, struct fault *why)
{
	size_t digits = keep_digits(text, "", kept);

	(void)folder;
	return (digits >= 4 && digits <= 8) || fault_set(why, "a PIN has 4 to 8 digits");
}

const struct text_form form_pin = {
	.name = "4 to 8 digits", .read = read_pin, .mask = mask_whole, .over_http = true
};

static bool read_number(const char *text, const char *folder, struct buffer *kept,
                        struct fault *why)
{
	struct sms_number number;

	return number_parse(text, strlen(text), &number, why) &&
	       read_text(number.text, folder, kept, why);
}

const struct text_form form_number = { .name = "a phone number",
	                               .read = read_number,
	                               .over_http = true };

static bool read_command(const char *text, const char *folder, struct buffer *kept,
                         struct fault *why)
{
	enum {
		LONGEST_COMMAND = 250
	};

	for (const char *at = text; *at; at++)
		if (*at < ' ' || *at > '~')
			return fault_set(why, "an AT command holds only printable ASCII; look for "
			                      "tabs and curly quotes");
	if (!starts_alike(text, "AT") || strlen(text) > LONGEST_COMMAND)
		return fault_set(why,
		                 "write one AT command of up to %d characters, such as AT+COPS=0",
		                 LONGEST_COMMAND);
	return read_text(text, folder, kept, why);
}

/* Many commands take a PIN or a password, and each maker has its own. */
static void mask_command(const char *kept, struct buffer *shown)
{
	int length = (int)strcspn(kept, "=\"");

	buffer_format(shown, "%.*s%s", length, kept, kept[length] ? "=" SECRET_MASK : "");
}

const struct text_form form_command = { .name = "one AT command",
	                                .comments = COMMENT_BETWEEN_SPACES,
	                                .read = read_command,
	                                .mask = mask_command,
	                                .over_http = true };

static bool read_cnmi(const char *text, const char *folder, struct buffer *kept, struct fault *why)
{
	(void)folder;
	if (starts_alike(text, "AT+CNMI="))
		text += strlen("AT+CNMI=");
	for (; *text; text++)
		if (*text != ' ')
			buffer_add(kept, text, 1);

	bool valid = kept->length % 2 && kept->length <= strlen("2,1,0,1,0");
	for (size_t i = 0; valid && i < kept->length; i++)
		valid = i % 2 ? kept->bytes[i] == ',' : isdigit((unsigned char)kept->bytes[i]);
	return valid || fault_set(why, "write the arguments of AT+CNMI, such as 2,1,0,1,0");
}

const struct text_form form_cnmi = { .name = "up to five digits with commas",
	                             .read = read_cnmi,
	                             .over_http = true };

/* These are put into statements between quotes, so they may hold nothing that could end those. */
static bool read_sql_word(const char *text, const char *folder, struct buffer *kept,
                          struct fault *why)
{
	for (const char *at = text; *at; at++)
		if (iscntrl((unsigned char)*at) || strchr("'\"`[]\\", *at))
			return fault_set(why, "write it without quotes, brackets or backslashes");
	if (strlen(text) > 127)
		return fault_set(why, "it is longer than 127 bytes");
	return read_text(text, folder, kept, why);
}

const struct text_form form_sql_name = { .name = "a name",
	                                 .read = read_sql_word,
	                                 .over_http = true };
const struct text_form form_status = {
	.name = "a value", .separators = COMMAS, .read = read_sql_word, .over_http = true
};

static bool read_phone_id(const char *text, const char *folder, struct buffer *kept,
                          struct fault *why)
{
	if (strlen(text) >= NAME_SIZE)
		return fault_set(why, "it may have at most %d bytes", NAME_SIZE - 1);
	for (const char *next = text; *next; next++)
		if (*next == '\\' || iscntrl((unsigned char)*next))
			return fault_set(why, "it may hold no backslash or control character");
	return read_text(text, folder, kept, why);
}

const struct text_form form_phone_id = { .name = "text", .read = read_phone_id, .over_http = true };
