#include "modem_rig.h"

#include "base/text.h"
#include "modem/driver.h"

#include <jansson.h>
#include <stdio.h>

struct rig rig;

static void changed(void *owner, const struct channel_info *info)
{
	(void)owner;
	rig.departures += rig.info.state == CHANNEL_READY && info->state != CHANNEL_READY;
	rig.info = *info;
}

static bool received(void *owner, const struct pdu *pdu, bool has_copy)
{
	struct sms_tpdu tpdu;
	struct fault why;

	(void)owner;
	rig.offered++;
	rig.offered_last_copies += !has_copy;
	if (rig.disk_fails)
		return false;
	if (!pdu_decode(pdu, &tpdu, &why))
		rig.unreadable++;
	else if (tpdu.kind == PDU_REPORT)
		rig.reports++;
	else
		rig.messages++;
	return true;
}

static void accepted_late(void *owner, int reference)
{
	(void)owner;
	rig.late_results++;
	rig.late_reference = reference;
}

static struct {
	bool (*may_go)(void *context);
	struct submit_result result;
} submission;

static void ask_may_go(void *owner, struct channel_part *const *parts, size_t count)
{
	assert_int_equal(count, 1);
	parts[0]->cleared = submission.may_go(owner);
}

static void finished(void *owner, struct channel_part *part, const struct submit_result *result)
{
	(void)owner;
	(void)part;
	submission.result = *result;
	rig.state_at_finish = rig.info.state;
}

static size_t note_of(const char *key)
{
	size_t i = 0;

	while (rig.notes[i].key[0] && !text_equal(rig.notes[i].key, key))
		assert_true(++i < RIG_MAX_NOTES);
	return i;
}

static bool remember(void *owner, const char *key, const char *value, struct fault *why)
{
	size_t i = note_of(key);

	(void)owner;
	if (rig.disk_fails)
		return fault_set(why, "the journal cannot be used");
	TEXT_COPY(rig.notes[i].key, key);
	TEXT_COPY(rig.notes[i].value, value);
	return true;
}

static bool recall(void *owner, const char *key, char *value, size_t size, struct fault *why)
{
	(void)owner;
	(void)why;
	text_copy(value, size, rig.notes[note_of(key)].value);
	return true;
}

static void close_channel(void)
{
	if (rig.channel)
		modem_channel.close(rig.channel);
	if (rig.config)
		config_release(rig.config);
	rig.channel = rig.config = NULL;
	rig.info = (struct channel_info){ .state = CHANNEL_STARTING };
}

void rig_reopen(const char *settings)
{
	struct channel_events events = { .changed = changed,
		                         .may_go = ask_may_go,
		                         .finished = finished,
		                         .received = received,
		                         .remember = remember,
		                         .recall = recall,
		                         .accepted_late = accepted_late };
	char device[SIM_DEVICE_SIZE];
	char text[1024];
	struct fault why;

	close_channel();
	sim_device(rig.sim, 0, device);
	snprintf(text, sizeof text, "[modem m]\ndevice = %s\n%s\n", device, settings);
	rig.config = config_parse(text, "test", &why);
	if (rig.config)
		rig.channel = modem_channel.open(&rig.config->modems[0], &events);
	else
		fail_msg("%s", why.text);
}

void rig_start(const char *settings, ...)
{
	const char *setup[8] = { 0 };
	struct fault why;
	va_list commands;

	rig_stop(NULL);
	log_set_level(getenv("RIG_DEBUG") ? LOG_DEBUG : LOG_ERROR);
	va_start(commands, settings);
	for (size_t i = 0; (setup[i] = va_arg(commands, const char *)); i++)
		assert_true(i + 1 < COUNT_OF(setup));
	va_end(commands);
	rig.sim = sim_start(&(struct sim_options){ .modems = 1, .setup = setup }, &why);
	if (!rig.sim)
		fail_msg("%s", why.text);
	rig_reopen(settings);
}

int rig_stop(void **state)
{
	(void)state;
	close_channel();
	if (rig.sim)
		sim_stop(rig.sim);
	rig = (struct rig){ 0 };
	return 0;
}

void rig_control(const char *format, ...)
{
	char command[1024];
	struct fault why;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(command, sizeof command, format, arguments);
	va_end(arguments);
	if (!sim_control(rig.sim, command, NULL, &why))
		fail_msg("%s: %s", command, why.text);
}

static json_t *fetch_state(const char *name)
{
	struct buffer answer = { 0 };
	struct fault why;

	assert_true(sim_control(rig.sim, "state", &answer, &why));

	json_t *modems = json_loads(buffer_text(&answer), 0, NULL);
	json_t *value = json_incref(json_object_get(json_array_get(modems, 0), name));
	json_decref(modems);
	buffer_free(&answer);
	assert_non_null(value);
	return value;
}

int64_t rig_state(const char *name)
{
	json_t *value = fetch_state(name);
	int64_t number = json_is_true(value) ? 1 : json_integer_value(value);

	json_decref(value);
	return number;
}

int64_t rig_setting(const char *name)
{
	json_t *settings = fetch_state("settings");
	int64_t number = json_integer_value(json_object_get(settings, name));

	json_decref(settings);
	return number;
}

int64_t rig_commands(const char *name)
{
	json_t *counts = fetch_state("commands");
	int64_t sum = 0;

	for (void *at = json_object_iter(counts); at; at = json_object_iter_next(counts, at))
		if (!name || text_equal(name, json_object_iter_key(at)))
			sum += json_integer_value(json_object_iter_value(at));
	json_decref(counts);
	return sum;
}

void rig_tend(struct deadline by, const char *awaited)
{
	if (deadline_passed(by))
		fail_msg("never: %s; the modem is %s: %s", awaited,
		         channel_state_name(rig.info.state), rig.info.reason.text);
	modem_channel.poll(rig.channel, deadline_after(5));
}

void rig_idle(msec duration)
{
	for (struct deadline until = deadline_after(duration); !deadline_passed(until);)
		modem_channel.poll(rig.channel, until);
}

struct submit_result rig_submit(const char *recipient, bool (*may_go)(void *context))
{
	struct channel_part part = { .want_report = true,
		                     .body = { .payload = (const uint8_t *)"hi",
		                               .payload_length = 2 } };

	TEXT_COPY(part.to.text, recipient);
	submission.may_go = may_go;
	modem_channel.submit(rig.channel, &part);
	modem_channel.poll(rig.channel, deadline_after(0));
	assert_int_equal(modem_channel.room(rig.channel), 1);
	return submission.result;
}

static bool always(void *context)
{
	(void)context;
	return true;
}

struct submit_result rig_send(const char *recipient)
{
	rig_until(rig.info.state == CHANNEL_READY);
	return rig_submit(recipient, always);
}
