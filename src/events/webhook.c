#include "events/webhook.h"

#include "base/json.h"
#include "base/text_template.h"
#include "base/version.h"
#include "config/settings.h"
#include "events/event_fields.h"
#include "events/transfer.h"
#include "journal/journal.h"

#include <inttypes.h>
#include <sodium.h>
#include <string.h>

enum {
	TRIES_OF_A_REFUSED_EVENT = 3
};

struct webhook {
	const struct webhook_config *settings;
	struct journal *journal;
	struct transfers transfers;
	int refusals; /* of the present event */
};

struct request {
	struct buffer url;
	struct buffer body;
	struct curl_slist *headers;
};

static void add_header(struct request *request, char *header)
{
	request->headers = curl_slist_append(request->headers, header);
	free(header);
}

/* The time is signed too, so that a receiver can refuse a replay. */
static char *signature_of(const char *secret, const char *body)
{
	int64_t now = clock_wall() / SECOND;
	char *opening = text_format("%" PRId64 ".", now);
	unsigned char mac[crypto_auth_hmacsha256_BYTES];
	char hex[2 * sizeof mac + 1];
	crypto_auth_hmacsha256_state state;

	crypto_auth_hmacsha256_init(&state, (const unsigned char *)secret, strlen(secret));
	crypto_auth_hmacsha256_update(&state, (const unsigned char *)opening, strlen(opening));
	crypto_auth_hmacsha256_update(&state, (const unsigned char *)body, strlen(body));
	crypto_auth_hmacsha256_final(&state, mac);
	free(opening);
	return text_format("X-Smsbridge-Signature: t=%" PRId64 ",v1=%s", now,
	                   sodium_bin2hex(hex, sizeof hex, mac, sizeof mac));
}

static void make_body(const struct webhook *webhook, json_t *events, const json_t *fields,
                      struct buffer *body)
{
	const struct webhook_config *settings = webhook->settings;

	if (settings->body) {
		text_template_fill(settings->body, fields,
		                   text_template_place(settings->content_type), body);
		return;
	}

	json_t *letter = json_pack("{so sO}", "node", json_word(journal_node(webhook->journal)),
	                           "events", events);
	char *text = json_dumps(letter, JSON_COMPACT);
	buffer_add_text(body, text ? text : "");
	free(text);
	json_decref(letter);
}

static void make_request(const struct webhook *webhook, json_t *events, struct request *request)
{
	const struct webhook_config *settings = webhook->settings;
	json_t *fields = event_fields(webhook->journal, json_array_get(events, 0));

	text_template_fill(settings->url, fields, TEMPLATE_URL, &request->url);
	if (settings->method != WEBHOOK_GET) {
		make_body(webhook, events, fields, &request->body);
		add_header(request, text_format("Content-Type: %s", settings->content_type));
	}
	for (size_t i = 0; i < settings->header.count; i++) {
		struct buffer header = { 0 };

		text_template_fill(settings->header.items[i], fields, TEMPLATE_LINE, &header);
		add_header(request, header.bytes);
	}
	if (settings->secret)
		add_header(request, signature_of(settings->secret, buffer_text(&request->body)));
	add_header(request, text_new("Expect:"));
	json_decref(fields);
}

static CURLcode send_request(struct webhook *webhook, const struct request *request, long *status)
{
	const struct webhook_config *settings = webhook->settings;
	CURL *curl = curl_easy_init();

	if (!curl)
		return CURLE_FAILED_INIT;
	curl_easy_setopt(curl, CURLOPT_URL, buffer_text(&request->url));
	curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, (long)text_template_has_fields(settings->url));
	curl_easy_setopt(curl, CURLOPT_USERAGENT, "smsbridge/" SMSBRIDGE_VERSION);
	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, request->headers);
	curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, webhook_methods[settings->method]);
	if (settings->method != WEBHOOK_GET)
		curl_easy_setopt(curl, CURLOPT_POSTFIELDS, buffer_text(&request->body));

	CURLcode code =
		transfer_run(&webhook->transfers, curl, settings->timeout, settings->ca_file);
	curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, status);
	curl_easy_cleanup(curl);
	return code;
}

/* A chat service says so of a text that is empty or too long, which must not hold up the rest. */
static bool refuses_this_event(long status)
{
	return status == 400 || status == 413 || status == 414 || status == 422 || status == 431;
}

static enum take_outcome take(void *state, json_t *events, int failures, struct fault *why)
{
	struct webhook *webhook = state;
	struct request request = { 0 };
	long status = 0;

	if (!failures)
		webhook->refusals = 0;
	make_request(webhook, events, &request);
	CURLcode code = send_request(webhook, &request, &status);
	curl_slist_free_all(request.headers);
	buffer_free(&request.body);
	buffer_free(&request.url);
	if (code == CURLE_OK && status / 100 == 2)
		return TAKE_DONE;
	if (code == CURLE_OK)
		fault_format(why, "it answers with status %ld", status);
	else
		fault_format(why, "%s", curl_easy_strerror(code));
	return webhook_has_template(webhook->settings) && refuses_this_event(status) &&
	                       ++webhook->refusals >= TRIES_OF_A_REFUSED_EVENT
	               ? TAKE_GIVEN_UP
	               : TAKE_AGAIN;
}

static void *open_webhook(struct gateway *gateway, const struct config *config, const char *name)
{
	struct webhook *webhook = memory_new(1, sizeof *webhook);

	webhook->settings = section_find(&sections[SECTION_WEBHOOK], config, name);
	webhook->journal = gateway_journal(gateway);
	transfers_open(&webhook->transfers);
	return webhook;
}

static void interrupt(void *webhook)
{
	transfers_interrupt(&((struct webhook *)webhook)->transfers);
}

static void close_webhook(void *webhook)
{
	transfers_close(&((struct webhook *)webhook)->transfers);
	free(webhook);
}

const struct subscriber_kind webhook_kind = { "webhook", open_webhook, take, interrupt,
	                                      .close = close_webhook };
