#include "events/dlr.h"

#include "base/json.h"
#include "base/stamp.h"
#include "base/version.h"
#include "database/layout_traits.h"
#include "events/dlr_url.h"
#include "events/losses.h"
#include "events/transfer.h"
#include "store/browse/browse.h"
#include "store/dlr.h"

#include <stdio.h>
#include <string.h>

static const msec TIMEOUT = 30 * SECOND;
/* After so many, a 500 is taken to be about this one call, which must not hold up the rest. */
static const int MOST_SERVER_ERRORS = 5;

struct dlr_caller {
	struct gateway *gateway;
	const struct config *config;
	const char *start; /* of its URLs */
	struct transfers transfers;
	json_t *called; /* the ids of those in a failed batch that are done, as they come again */
	int server_errors;
};

static void *open_caller(struct gateway *gateway, const struct config *config, const char *name)
{
	struct dlr_caller *caller = memory_new(1, sizeof *caller);

	*caller = (struct dlr_caller){ gateway, config, name, .called = json_object() };
	transfers_open(&caller->transfers);
	return caller;
}

static void close_caller(void *state)
{
	struct dlr_caller *caller = state;

	transfers_close(&caller->transfers);
	json_decref(caller->called);
	free(caller);
}

static void interrupt(void *state)
{
	transfers_interrupt(&((struct dlr_caller *)state)->transfers);
}

static void give_up(const struct dlr_caller *caller, const char *id, const struct fault *why)
{
	char *key = text_format("dlr %s", caller->start);
	struct fault loss = *why;

	fault_prefix(&loss, "message %s", id);
	losses_note(key, 1, &loss);
	free(key);
}

/* False if it is to be tried again. A URL may hold a secret, so nothing quotes it. */
static bool call(struct dlr_caller *caller, const char *url, const char *id, struct fault *why)
{
	CURL *curl = curl_easy_init();
	long status = 0;

	if (!curl)
		return fault_set(why, "libcurl does not start");
	curl_easy_setopt(curl, CURLOPT_URL, url);
	curl_easy_setopt(curl, CURLOPT_USERAGENT, "smsbridge/" SMSBRIDGE_VERSION);

	CURLcode code = transfer_run(&caller->transfers, curl, TIMEOUT, NULL);
	curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
	curl_easy_cleanup(curl);
	if (status)
		fault_format(why, "it answers with status %ld", status);
	else
		fault_format(why, "%s", curl_easy_strerror(code));
	if ((!status && code != CURLE_URL_MALFORMAT) || status == 408 || status == 429 ||
	    (status >= 502 && status <= 504) ||
	    (status >= 500 && ++caller->server_errors < MOST_SERVER_ERRORS))
		return false;
	caller->server_errors = 0;
	if (status / 100 != 2)
		give_up(caller, id, why);
	return true;
}

/* `unknown` has none, since each of Kannel's would be untrue. */
static enum dlr_type type_of(const json_t *message, const char **answer)
{
	enum row_status status = row_status_named(json_text_at(message, "status"));

	*answer = status == ROW_SENT          ? "ACK/"
	          : status == ROW_DELIVERED   ? "Success"
	          : status == ROW_UNDELIVERED ? "Failed"
	                                      : "NACK/";
	if (status == ROW_SENT)
		return DLR_SUBMITTED;
	if (status == ROW_DELIVERED)
		return DLR_DELIVERED;
	if (status == ROW_UNDELIVERED)
		return DLR_UNDELIVERED;
	return status_is_failure(status) ? DLR_REJECTED : 0;
}

/* Kannel tells of a rejection also those who asked only for what was not delivered. */
static bool is_wanted(enum dlr_type type, int mask)
{
	return (mask & (int)type) || (type == DLR_REJECTED && (mask & DLR_UNDELIVERED));
}

/* Leaves `url` empty if no call is wanted. */
static void make_url(const json_t *event, const json_t *asked, const char *id, struct buffer *url)
{
	const json_t *message = json_object_get(event, "message");
	const json_t *detail = json_object_get(event, "detail");
	const json_t *part = json_array_get(json_object_get(detail, "parts"), 0);
	json_int_t number = part ? json_integer_value(json_object_get(part, "reference")) : -1;
	const char *user = json_text_at(detail, "created_by");
	const char *error = json_text_at(message, "error_text");
	char reference[24] = "";
	struct dlr_facts facts = { .mask = (int)json_integer_value(json_object_get(asked, "mask")),
		                   .recipient = json_text_at(message, "recipient"),
		                   .sender = json_text_at(json_object_get(detail, "row"), "sender"),
		                   .modem = json_text_at(message, "modem"),
		                   .user = user && strchr(user, ':') ? strchr(user, ':') + 1 : user,
		                   .id = id,
		                   .reference = reference };

	facts.type = type_of(message, &facts.answer);
	if (!is_wanted(facts.type, facts.mask))
		return;
	if (number >= 0)
		snprintf(reference, sizeof reference, "%d", (int)number);

	const char *at =
		json_text_at(message, facts.type == DLR_SUBMITTED ? "sent_at" : "delivered_at");
	if (!at || !stamp_parse(at, &facts.at))
		facts.at = clock_wall();

	char *answer =
		text_format("%s%s", facts.answer, facts.type == DLR_REJECTED && error ? error : "");
	facts.answer = answer;
	dlr_url_fill(json_text_at(asked, "url"), &facts, url);
	free(answer);
}

/* The first subscriber also answers for the URLs that none may call. */
static bool report(struct dlr_caller *caller, const json_t *event, const json_t *asked,
                   const char *id, struct fault *why)
{
	const struct sendsms_config *settings = &caller->config->sendsms;
	struct buffer url = { 0 };
	bool done = true;

	make_url(event, asked, id, &url);

	const char *start = dlr_url_allowed_by(settings, buffer_text(&url));
	if (text_equal(start, caller->start))
		done = call(caller, url.bytes, id, why);
	else if (url.length && !start && text_equal(caller->start, settings->dlr_urls.items[0]))
		give_up(caller, id, &(struct fault){ "its dlr_url begins with none of dlr_urls" });
	buffer_free(&url);
	return done;
}

/* The key is "" if the row is gone, since another may have that key by now. */
static struct row_key key_of(const json_t *event)
{
	const json_t *row = json_object_get(json_object_get(event, "detail"), "row");
	struct row_key key;

	return json_is_object(row) && browse_key(json_object_get(row, "id"), &key)
	               ? key
	               : (struct row_key){ "" };
}

/* The events of a batch are of one database. */
static bool read_requests(struct dlr_caller *caller, const json_t *events, json_t *by_key,
                          struct fault *why)
{
	const char *name = json_text_at(json_array_get(events, 0), "database");
	const struct database_config *database = config_database(caller->config, name);
	struct row_key keys[EVENT_BATCH];
	struct shared_session shared;
	size_t count = 0;

	for (size_t i = 0; i < json_array_size(events); i++) {
		keys[count] = key_of(json_array_get(events, i));
		count += keys[count].text[0] != '\0';
	}
	if (!count || !database || !layout_traits(database)->owns_tables)
		return true;

	bool read = gateway_borrow(caller->gateway, name, &shared);
	if (read) {
		read = dlr_read(&shared.session, keys, count, by_key);
		shared_session_end(&shared);
	}
	return read || fault_set(why, "database %s: %s", name, shared.session.why.text);
}

static enum take_outcome take(void *state, json_t *events, int failures, struct fault *why)
{
	struct dlr_caller *caller = state;
	json_t *by_key = json_object();
	bool done = read_requests(caller, events, by_key, why);

	(void)failures;
	for (size_t i = 0; done && i < json_array_size(events); i++) {
		const json_t *event = json_array_get(events, i);
		struct row_key key = key_of(event);
		const json_t *asked = json_object_get(by_key, key.text);

		if (!asked || json_object_get(caller->called, json_text_at(event, "id")))
			continue;
		done = report(caller, event, asked, key.text, why);
		if (done)
			json_object_set_new(caller->called, json_text_at(event, "id"), json_true());
	}
	for (size_t i = 0; done && i < json_array_size(events); i++)
		json_object_del(caller->called, json_text_at(json_array_get(events, i), "id"));
	json_decref(by_key);
	return done ? TAKE_DONE : TAKE_AGAIN;
}

const struct subscriber_kind dlr_kind = { "dlr", open_caller, take, interrupt,
	                                  .close = close_caller };
