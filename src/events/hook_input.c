#include "events/hook_input.h"

#include "base/json.h"
#include "events/event_fields.h"
#include "sms/fields.h"
#include "sms/join.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* A string for a string or a whole number. */
static json_t *as_text(json_t *value)
{
	if (json_is_integer(value))
		return json_sprintf("%lld", (long long)json_integer_value(value));
	return json_is_string(value) ? json_incref(value) : json_string("");
}

static json_t *member(const json_t *event, const char *object, const char *key)
{
	return json_object_get(json_object_get(event, object), key);
}

bool is_modem_going_down(const json_t *event)
{
	return text_equal(json_text_at(event, "state"), "began") &&
	       names_include("modem_absent modem_starting modem_silent modem_sim_trouble",
	                     json_string_value(member(event, "problem", "code")));
}

bool is_report(const json_t *event)
{
	const char *status = json_string_value(member(event, "message", "status"));

	return text_equal(status, "delivered") || text_equal(status, "undelivered");
}

json_t *hook_arguments(const struct hook_config *hook, const json_t *event)
{
	const char *type = json_text_at(event, "type");
	const json_t *listed = hook->spool ? json_object_get(event, "arguments")
	                                   : member(event, "detail", "inbox_ids");
	json_t *words = json_array();

	json_array_append_new(words, json_string_nocheck(hook->command));
	for (size_t i = 0; i < hook->argument.count; i++)
		json_array_append_new(words, json_string_nocheck(hook->argument.items[i]));
	for (size_t i = 0; i < json_array_size(listed); i++)
		json_array_append_new(words, as_text(json_array_get(listed, i)));
	/* A script for received messages would take a report's outbox id for one of the inbox. */
	if (hook->spool || (hook->reports && is_report(event)))
		return words;
	if (text_equal(type, "status"))
		json_array_append_new(words, as_text(member(event, "message", "id")));
	else if (text_equal(type, "call"))
		json_array_append_new(words, as_text(member(event, "call", "caller")));
	else if (is_modem_going_down(event))
		json_array_append_new(words, json_string("INIT"));
	return words;
}

static void set_of_part(json_t *variables, size_t part, const char *name, json_t *value)
{
	char key[48];

	snprintf(key, sizeof key, "SMS_%zu_%s", part, name);
	json_object_set_new(variables, key, value);
}

static void set_times(json_t *variables, size_t part, const struct sms_deliver *deliver)
{
	struct tm there = clock_utc(deliver->sent_at + deliver->zone_minutes * MINUTE);
	int zone = abs(deliver->zone_minutes);
	char time[32];

	strftime(time, sizeof time, "%Y-%m-%dT%H:%M:%S", &there);
	set_of_part(variables, part, "TIMESTAMP",
	            json_sprintf("%lld", (long long)(deliver->sent_at / SECOND)));
	set_of_part(variables, part, "DATETIME",
	            json_sprintf("%s%c%02d:%02d", time, deliver->zone_minutes < 0 ? '-' : '+',
	                         zone / 60, zone % 60));
}

static void set_part(json_t *variables, size_t part, const struct sms_deliver *deliver)
{
	const struct sms_user_data *data = &deliver->data;
	struct sms_joined content;

	sms_join(&data, 1, &content);
	set_of_part(variables, part, "CLASS", json_sprintf("%d", scheme_class(deliver->scheme)));
	set_of_part(variables, part, "REFERENCE", json_string("0"));
	set_of_part(variables, part, "NUMBER", json_content(deliver->from, strlen(deliver->from)));
	set_of_part(variables, part, "TEXT", json_string(buffer_text(&content.text)));
	if (deliver->sent_at)
		set_times(variables, part, deliver);
	sms_joined_free(&content);
}

/* Gammu decodes only a long message. One that came without PDUs shows as one part. */
static void set_received(json_t *variables, const json_t *event)
{
	const json_t *pdus = member(event, "detail", "pdus");
	json_t *body = member(event, "message", "body");
	bool decoded = json_array_size(pdus) > 1 && json_string_length(body);
	size_t count = 0;

	for (size_t i = 0; i < json_array_size(pdus); i++) {
		struct sms_tpdu tpdu;
		struct pdu pdu;
		struct fault why;

		if (pdu_from_hex(json_string_value(json_array_get(pdus, i)), &pdu) &&
		    pdu_decode(&pdu, &tpdu, &why) && tpdu.kind == PDU_DELIVER)
			set_part(variables, ++count, &tpdu.deliver);
	}
	if (!count) {
		set_of_part(variables, ++count, "CLASS", as_text(member(event, "detail", "class")));
		set_of_part(variables, count, "REFERENCE", json_string("0"));
		set_of_part(variables, count, "NUMBER",
		            as_text(member(event, "message", "sender")));
		set_of_part(variables, count, "TEXT", as_text(body));
	}
	json_object_set_new(variables, "SMS_MESSAGES", json_sprintf("%d", (int)count));
	json_object_set_new(variables, "DECODED_PARTS", json_string(decoded ? "1" : "0"));
	if (decoded)
		json_object_set(variables, "DECODED_1_TEXT", body);
}

/* The table has the text whole, so it shows as one part. */
static void set_sent(json_t *variables, const json_t *event)
{
	const json_t *row = member(event, "detail", "row");
	const json_t *first = json_array_get(member(event, "detail", "parts"), 0);

	json_object_set_new(variables, "SMS_MESSAGES", json_string("1"));
	set_of_part(variables, 1, "CLASS",
	            json_string(json_is_true(json_object_get(row, "flash")) ? "0" : "-1"));
	set_of_part(variables, 1, "REFERENCE", as_text(json_object_get(first, "reference")));
	set_of_part(variables, 1, "NUMBER", as_text(member(event, "message", "recipient")));
	set_of_part(variables, 1, "TEXT", as_text(json_object_get(row, "body")));
}

/* One for the whole message, with the reference of its first part. */
static void set_report(json_t *variables, const json_t *event)
{
	bool delivered =
		text_equal(json_string_value(member(event, "message", "status")), "delivered");

	set_sent(variables, event);
	set_of_part(variables, 1, "CLASS", json_string("-1"));
	set_of_part(variables, 1, "TEXT", json_string(delivered ? "Delivered" : "Failed"));
	set_of_part(variables, 1, "SENT_ID", as_text(member(event, "message", "id")));
}

static const char *phone_id_of(const struct config *config, const char *name)
{
	const struct modem_config *modem = name ? config_modem(config, name) : NULL;

	if (modem && modem->phone_id)
		return modem->phone_id;
	for (size_t i = 0; modem && i < config->group_count; i++)
		if (config->groups[i].phone_id && text_list_has(&config->groups[i].modems, name))
			return config->groups[i].phone_id;
	return name ? name : "";
}

json_t *hook_variables(const struct config *config, struct journal *journal, const json_t *event)
{
	json_t *fields = event_fields(journal, event);
	json_t *body = json_object_get(member(event, "detail", "row"), "body");
	json_t *variables =
		json_pack("{ss ss so}", "SMS_MESSAGES", "0", "DECODED_PARTS", "0", "PHONE_ID",
	                  json_string_nocheck(phone_id_of(config, json_text_at(fields, "modem"))));
	const char *name = NULL;
	json_t *value = NULL;

	if (body)
		json_object_set(fields, "body", body);
	json_object_foreach (fields, name, value) {
		char key[48];

		snprintf(key, sizeof key, "SMSBRIDGE_%s", name);
		for (char *letter = key; *letter; letter++)
			*letter = (char)toupper((unsigned char)*letter);
		json_object_set_new(variables, key, as_text(value));
	}
	if (text_equal(json_text_at(fields, "type"), "received"))
		set_received(variables, event);
	else if (text_equal(json_text_at(fields, "status"), "sent"))
		set_sent(variables, event);
	else if (is_report(event))
		set_report(variables, event);
	json_decref(fields);
	return variables;
}
