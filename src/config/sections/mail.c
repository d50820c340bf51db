#include "base/text.h"

#include <curl/curl.h>
#include <string.h>

#undef TEXT /* Windows has one too */
#include "config/declare.h"

static bool read_url(const char *text, const char *folder, struct buffer *kept, struct fault *why)
{
	CURLU *url = curl_url();
	bool valid = (text_starts_with(text, "smtp://") || text_starts_with(text, "smtps://")) &&
	             curl_url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK;

	curl_url_cleanup(url);
	if (!valid)
		return fault_set(why, "write smtp://host:587, or smtps://host:465");
	if (strchr(text, '@'))
		return fault_set(why, "give the account in the settings user and password");
	return form_text.read(text, folder, kept, why);
}

static bool read_address(const char *text, const char *folder, struct buffer *kept,
                         struct fault *why)
{
	static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				      "0123456789.!#$%&'*+/=?^_`{|}~-";
	size_t local = strspn(text, allowed);
	size_t domain = text[local] == '@' ? strspn(text + local + 1, allowed) : 0;

	if (!local || !domain || text[local + 1 + domain] || strlen(text) > 254)
		return fault_set(why, "write a bare address, as in name@example.org");
	return form_text.read(text, folder, kept, why);
}

static const struct text_form form_mail_url = { .name = "a URL",
	                                        .read = read_url,
	                                        .over_http = true };
const struct text_form form_mail_address = {
	.name = "an e-mail address", .separators = ",; \t", .read = read_address, .over_http = true
};

#define OWNER struct mail_config
const struct setting mail_settings[] = {
	{ TEXT(url, form_mail_url),
	  .help = "The server: `smtp://host:587` for STARTTLS, or `smtps://host:465`." },
	{ TEXT(from, form_mail_address),
	  .help = "The sender of each e-mail. Required with `url`." },
	{ TEXT(user, form_text), .help = "The account on that server, if it asks for one." },
	{ TEXT(password, form_password), .secret = true, .help = "That account's password." },
	{ SWITCH(allow_plain), .preset = "no",
	  .help = "Sends without TLS to another machine, if its server offers none." },
	{ TEXT(ca_file, form_path), .help = "Certificates to trust, in place of the system's." },
	{ DURATION(timeout, 1, HOUR), .preset = "30s", .help = "The longest wait for one e-mail." },
	{ 0 },
};
