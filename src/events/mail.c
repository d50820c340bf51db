/* Each recipient gets an e-mail of their own, so that one bad address holds up no other. */
#include "events/mail.h"

#include "base/json.h"
#include "base/net.h"
#include "base/text_template.h"
#include "config/settings.h"
#include "events/event_fields.h"
#include "events/transfer.h"

#include <inttypes.h>
#include <sodium.h>
#include <string.h>

enum {
	BYTES_A_LINE = 57,     /* RFC 2045: 76 characters */
	BYTES_A_WORD = 39,     /* RFC 2047: 76 characters in a line, with "Subject: " */
	LONGEST_SUBJECT = 400, /* bytes */
	FIRST_FINAL_REPLY = 500
};

struct mailer {
	const struct mail_config *server;
	const struct rule_config *rule;
	struct journal *journal;
	struct transfers transfers;

	/* How far the present event has come, so that a retry repeats no e-mail. */
	size_t next;
	size_t refused;
	bool text_refused;
	struct fault refusal;
};

static void add_base64(struct buffer *letter, const char *bytes, size_t length)
{
	char line[sodium_base64_ENCODED_LEN(BYTES_A_LINE, sodium_base64_VARIANT_ORIGINAL)];

	buffer_add_text(letter, sodium_bin2base64(line, sizeof line, (const unsigned char *)bytes,
	                                          length, sodium_base64_VARIANT_ORIGINAL));
}

/* Always encoded, so that no text can pass for a header or for an encoded word. */
static void add_subject(struct buffer *letter, const char *template, const json_t *fields)
{
	struct buffer filled = { 0 };
	char subject[LONGEST_SUBJECT];
	char word[BYTES_A_WORD + 1];

	text_template_fill(template, fields, TEMPLATE_LINE, &filled);
	TEXT_COPY(subject, filled.bytes);
	buffer_add_text(letter, subject[0] ? "Subject:" : "");
	for (const char *rest = subject; *rest; rest += strlen(word)) {
		TEXT_COPY(word, rest);
		if (!word[0])
			break;
		buffer_add_text(letter, " =?UTF-8?B?");
		add_base64(letter, word, strlen(word));
		buffer_add_text(letter, "?=\r\n");
	}
	buffer_free(&filled);
}

static void add_body(struct buffer *letter, const char *template, const json_t *fields)
{
	struct buffer filled = { 0 };
	struct buffer text = { 0 };

	text_template_fill(template, fields, TEMPLATE_TEXT, &filled);
	for (size_t i = 0; i < filled.length; i++) {
		if (filled.bytes[i] == '\n' && (!i || filled.bytes[i - 1] != '\r'))
			buffer_add_text(&text, "\r");
		buffer_add(&text, &filled.bytes[i], 1);
	}
	for (size_t at = 0; at < text.length; at += BYTES_A_LINE) {
		add_base64(letter, text.bytes + at,
		           (size_t)least(BYTES_A_LINE, (int64_t)(text.length - at)));
		buffer_add_text(letter, "\r\n");
	}
	buffer_free(&text);
	buffer_free(&filled);
}

/* A repeat after a crash has the same Message-ID. */
static void write_letter(const struct mailer *mailer, const json_t *fields, const char *to,
                         struct buffer *letter)
{
	const char *from = mailer->server->from;
	const char *rule = mailer->rule->name;
	struct tm now = clock_utc(clock_wall());
	char date[48];

	strftime(date, sizeof date, "%a, %d %b %Y %H:%M:%S +0000", &now);
	buffer_format(letter,
	              "Date: %s\r\nFrom: <%s>\r\nTo: <%s>\r\n"
	              "Message-ID: <%s.%" PRIx64 ".%zu%s>\r\n",
	              date, from, to, json_text_at(fields, "id"), text_hash(rule, strlen(rule)),
	              mailer->next, strchr(from, '@'));
	add_subject(letter, mailer->rule->subject, fields);
	buffer_add_text(letter, "Auto-Submitted: auto-generated\r\nMIME-Version: 1.0\r\n"
	                        "Content-Type: text/plain; charset=UTF-8\r\n"
	                        "Content-Transfer-Encoding: base64\r\n\r\n");
	add_body(letter, mailer->rule->text, fields);
}

static size_t read_letter(char *bytes, size_t size, size_t count, void *context)
{
	struct buffer *letter = context;
	size_t length = (size_t)least((int64_t)(size * count), (int64_t)letter->length);

	memcpy(bytes, buffer_text(letter), length);
	buffer_drop(letter, length);
	return length;
}

/* A server on this machine usually has a certificate that nobody trusts, and needs none. */
static long tls_for(const struct mail_config *server)
{
	CURLU *url = curl_url();
	char *host = NULL;

	curl_url_set(url, CURLUPART_URL, server->url, 0);
	curl_url_get(url, CURLUPART_HOST, &host, 0);

	bool local = host && (text_equal(host, "[::1]") || net_is_loopback(host));
	curl_free(host);
	curl_url_cleanup(url);
	if (local && !server->ca_file && !server->user)
		return CURLUSESSL_NONE;
	return server->allow_plain ? CURLUSESSL_TRY : CURLUSESSL_ALL;
}

/* Takes `curl`. */
static CURLcode talk(const struct mail_config *server, struct transfers *transfers, CURL *curl,
                     long *reply)
{
	curl_easy_setopt(curl, CURLOPT_URL, server->url);
	curl_easy_setopt(curl, CURLOPT_USE_SSL, tls_for(server));
	curl_easy_setopt(curl, CURLOPT_USERNAME, server->user);
	curl_easy_setopt(curl, CURLOPT_PASSWORD, server->password);
	/* Servers soon close an idle one, and a letter that was partly read cannot go again. */
	curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, 1L);

	CURLcode code = transfer_run(transfers, curl, server->timeout, server->ca_file);
	curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, reply);
	curl_easy_cleanup(curl);
	return code;
}

static bool explain(CURLcode code, long reply, struct fault *why)
{
	return reply >= 400 ? fault_set(why, "%s (the server answers %ld)",
	                                curl_easy_strerror(code), reply)
	                    : fault_set(why, "%s", curl_easy_strerror(code));
}

bool mail_check(const struct mail_config *server, struct fault *why)
{
	CURL *curl = curl_easy_init();
	struct transfers transfers;
	long reply = 0;

	if (!curl)
		return explain(CURLE_FAILED_INIT, reply, why);
	curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, "NOOP");
	transfers_open(&transfers);

	CURLcode code = talk(server, &transfers, curl, &reply);
	transfers_close(&transfers);
	return code == CURLE_OK || explain(code, reply, why);
}

static CURLcode send_letter(struct mailer *mailer, const char *to, struct buffer *letter,
                            long *reply)
{
	CURL *curl = curl_easy_init();

	if (!curl)
		return CURLE_FAILED_INIT;

	struct curl_slist *recipients = curl_slist_append(NULL, to);
	curl_easy_setopt(curl, CURLOPT_MAIL_FROM, mailer->server->from);
	curl_easy_setopt(curl, CURLOPT_MAIL_RCPT, recipients);
	curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
	curl_easy_setopt(curl, CURLOPT_READFUNCTION, read_letter);
	curl_easy_setopt(curl, CURLOPT_READDATA, letter);

	CURLcode code = talk(mailer->server, &mailer->transfers, curl, reply);
	curl_slist_free_all(recipients);
	return code;
}

/* False if it is worth another try. */
static bool send_to_next(struct mailer *mailer, const json_t *fields, struct fault *why)
{
	const char *to = mailer->rule->email.items[mailer->next];
	struct buffer letter = { 0 };
	long reply = 0;

	write_letter(mailer, fields, to, &letter);
	CURLcode code = send_letter(mailer, to, &letter, &reply);
	bool all_read = !letter.length;
	buffer_free(&letter);
	if (code != CURLE_OK && (reply < FIRST_FINAL_REPLY || code == CURLE_LOGIN_DENIED ||
	                         code == CURLE_USE_SSL_FAILED))
		return explain(code, reply, why);
	if (code != CURLE_OK) {
		mailer->refused++;
		mailer->text_refused |= all_read;
		fault_format(&mailer->refusal, "the server answers %ld to the e-mail for %s", reply,
		             to);
	}
	mailer->next++;
	return true;
}

static enum take_outcome take(void *state, json_t *events, int failures, struct fault *why)
{
	struct mailer *mailer = state;
	json_t *fields = event_fields(mailer->journal, json_array_get(events, 0));
	size_t count = mailer->rule->email.count;
	bool going = true;

	(void)failures;
	while (going && mailer->next < count)
		going = send_to_next(mailer, fields, why);
	json_decref(fields);
	if (!going)
		return TAKE_AGAIN;

	/* If it takes none of the addresses, the settings are wrong, and all can wait for the fix.
	 */
	enum take_outcome outcome = mailer->refused ? TAKE_GIVEN_UP : TAKE_DONE;
	if (mailer->refused == count && !mailer->text_refused)
		outcome = TAKE_AGAIN;
	*why = mailer->refusal;
	mailer->next = mailer->refused = 0;
	mailer->text_refused = false;
	return outcome;
}

static void *open_mailer(struct gateway *gateway, const struct config *config, const char *name)
{
	struct mailer *mailer = memory_new(1, sizeof *mailer);

	mailer->server = &config->mail;
	mailer->rule = section_find(&sections[SECTION_RULE], config, name);
	mailer->journal = gateway_journal(gateway);
	transfers_open(&mailer->transfers);
	return mailer;
}

static void interrupt(void *mailer)
{
	transfers_interrupt(&((struct mailer *)mailer)->transfers);
}

static void close_mailer(void *mailer)
{
	transfers_close(&((struct mailer *)mailer)->transfers);
	free(mailer);
}

const struct subscriber_kind mail_kind = { "mail", open_mailer, take, interrupt,
	                                   .close = close_mailer };
