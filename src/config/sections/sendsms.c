#include "base/net.h"
#include "base/text.h"
#include "config/draft.h"

#include <curl/curl.h>
#include <string.h>

#undef TEXT /* Windows has one too */
#include "config/declare.h"

/* The slash ends the host, so that no other host's URL can begin with it. */
static bool read_url_start(const char *text, const char *folder, struct buffer *kept,
                           struct fault *why)
{
	CURLU *url = curl_url();
	bool valid = (text_starts_with(text, "http://") || text_starts_with(text, "https://")) &&
	             !strpbrk(text, "@?#%\\") &&
	             curl_url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK;
	const char *host = valid ? strstr(text, "//") + 2 : "";

	(void)folder;
	curl_url_cleanup(url);
	if (!valid || *host == '/')
		return fault_set(
			why,
			"write http://host/ or https://host/path, with no password and no query");

	const char *slash = strchr(host, '/') ? "" : "/";
	buffer_format(kept, "%s%s", text, slash);
	return strlen(text) + strlen(slash) < NAME_SIZE ||
	       fault_set(why, "give only its start, in at most %d characters", NAME_SIZE - 1);
}

static const struct text_form form_url_start = { .name = "the start of a URL",
	                                         .comments = COMMENT_AFTER_URL,
	                                         .separators = ", \t",
	                                         .read = read_url_start,
	                                         .over_http = true };

#define OWNER struct sendsms_config
const struct setting sendsms_settings[] = {
	{ TEXT(listen, form_listen), .preset = "off", RESTART,
	  .help = "A second port, such as Kannel's `127.0.0.1:13013`, that serves only "
	          "`/cgi-bin/sendsms`, without TLS. The port of `[http]` always serves it too." },
	{ SWITCH(allow_plain), .preset = "no", RESTART,
	  .help = "Whether that port may listen beyond loopback, so that passwords and texts cross "
	          "the network readably." },
	{ LIST(dlr_urls, form_url_start),
	  .help = "A `dlr-url` must begin with one of these. Unset: a request with a `dlr-url` is "
	          "refused." },
	{ 0 },
};

bool relate_sendsms(struct draft *draft, struct fault *why)
{
	const struct sendsms_config *sendsms = &draft->config->sendsms;
	struct net_address address;

	if (!sendsms->listen || sendsms->allow_plain ||
	    (net_parse_address(sendsms->listen, -1, &address, why) &&
	     net_is_loopback(address.host)))
		return true;
	draft_blame(draft, sendsms, "listen");
	return fault_set(why,
	                 "listen: beyond loopback, passwords and texts would cross the network "
	                 "readably; use the port of [http] with TLS, or set allow_plain = yes");
}
