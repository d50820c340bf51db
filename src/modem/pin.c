#include "modem/pin.h"

#include "base/text.h"
#include "modem/identity.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define UNKNOWN_SIM "unknown"

enum {
	KEY_SIZE = 32,
	NOTE_SIZE = 32
};

/*
 * A try has two notes, because some modems hide the ICCID of a locked SIM, or only at times. One
 * goes by SIM and PIN; the other goes by modem and PIN, and names the SIM if it can.
 */
struct notes {
	const struct channel_events *events;
	const char *iccid;
	char sim_key[KEY_SIZE];
	char modem_key[KEY_SIZE];
	char sim_note[NOTE_SIZE];
	char modem_note[NOTE_SIZE];
	struct fault why;
};

static void make_key(char key[static KEY_SIZE], const char *holder, const char *pin)
{
	char *both = text_format("%s %s", holder, pin);

	snprintf(key, KEY_SIZE, "pin %016" PRIx64, text_hash(both, strlen(both)));
	free(both);
}

static bool read_notes(struct notes *notes, const struct channel_events *events, const char *pin,
                       const struct channel_info *info, const char *modem)
{
	*notes = (struct notes){ .events = events, .iccid = info->iccid };
	make_key(notes->sim_key, info->iccid, pin);
	make_key(notes->modem_key, info->imei[0] ? info->imei : modem, pin);
	return events->recall(events->owner, notes->sim_key, notes->sim_note, NOTE_SIZE,
	                      &notes->why) &&
	       events->recall(events->owner, notes->modem_key, notes->modem_note, NOTE_SIZE,
	                      &notes->why);
}

static bool modem_note_may_fit(const struct notes *notes)
{
	return notes->modem_note[0] &&
	       (!notes->iccid[0] || text_equal(notes->modem_note, UNKNOWN_SIM) ||
	        text_equal(notes->modem_note, notes->iccid));
}

static bool was_tried(const struct notes *notes)
{
	return notes->sim_note[0] || modem_note_may_fit(notes);
}

static bool write_notes(struct notes *notes, bool tried)
{
	const struct channel_events *events = notes->events;
	const char *sim = notes->iccid[0] ? notes->iccid : UNKNOWN_SIM;

	return events->remember(events->owner, notes->modem_key, tried ? sim : "", &notes->why) &&
	       (!notes->iccid[0] ||
	        events->remember(events->owner, notes->sim_key, tried ? "tried" : "", &notes->why));
}

const char *pin_cause(enum sim_state state)
{
	static const char *const causes[] = {
		[SIM_MISSING] = "sim_missing",   [SIM_BUSY] = "sim_busy",
		[SIM_WANTS_PIN] = "pin_needed",  [SIM_PIN_REFUSED] = "pin_refused",
		[SIM_LAST_TRY] = "pin_last_try", [SIM_BLOCKED] = "sim_blocked",
		[SIM_FOREIGN] = "sim_foreign",   [SIM_LOCKED] = "sim_locked",
	};

	return causes[state];
}

static enum sim_state explain(enum sim_state state, struct fault *why, const char *reason)
{
	fault_format(why, "%s", reason);
	return state;
}

static enum sim_state cannot_record(struct fault *why, const struct notes *notes)
{
	fault_format(why, "SIM wants its PIN, but the attempt cannot be recorded: %s",
	             notes->why.text);
	return SIM_LOCKED;
}

/* By TS 27.007 8.65, or by a VERIFY without a PIN, which costs no try (TS 102 221 11.1.9). */
static bool has_one_try_left(struct at *at)
{
	struct at_reply reply;
	char status[8];

	if (at_ask(at, "AT+CPINR=\"SIM PIN\"", "+CPINR", &reply) && reply.text[0])
		return at_number(reply.text, 1) == 1;
	at_ask(at, "AT+CSIM=10,\"0020000100\"", "+CSIM", &reply);
	at_field(reply.text, 1, status, sizeof status);
	return text_alike(status, "63C1");
}

static bool is_pin(const char *pin)
{
	return strlen(pin) >= 4 && strlen(pin) <= 8 && !pin[strspn(pin, AT_DIGITS)];
}

static enum sim_state try_pin(struct at *at, const char *pin, const struct channel_info *info,
                              const struct channel_events *events, struct fault *why)
{
	static const char refused[] =
		"SIM refused its PIN, or the try was cut short, and it will not be tried again; "
		"correct `pin`, or turn the PIN off in a phone";
	char command[32];
	struct at_request request = { .command = command,
		                      .essential = true,
		                      .timeout = 3 * at->timeout };
	struct at_reply reply;
	struct notes notes;

	if (!pin || !is_pin(pin))
		return explain(SIM_WANTS_PIN, why, "SIM wants its PIN; set `pin` for this modem");
	if (!events)
		return explain(SIM_WANTS_PIN, why,
		               "SIM wants its PIN, which only the running service enters");
	if (!read_notes(&notes, events, pin, info, at->name))
		return cannot_record(why, &notes);
	if (was_tried(&notes))
		return explain(SIM_PIN_REFUSED, why, refused);
	if (has_one_try_left(at)) /* the notes may be gone, as with a container's files */
		return explain(SIM_LAST_TRY, why,
		               "SIM has one try left for its PIN; enter it in a phone");
	if (!at_synchronise(at, at->timeout)) /* so that no note is left of a try never made */
		return explain(SIM_LOCKED, why,
		               "SIM wants its PIN, but the modem has stopped answering");
	if (!write_notes(&notes, true)) {
		write_notes(&notes, false);
		return cannot_record(why, &notes);
	}
	snprintf(command, sizeof command, "AT+CPIN=\"%s\"", pin);
	if (!at_run(at, &request, &reply) && !at_error_is_busy(reply.error))
		return explain(SIM_PIN_REFUSED, why, refused);
	write_notes(&notes, false);
	return reply.status == AT_DONE ? SIM_UNLOCKED : explain(SIM_LOCKED, why, "SIM is busy");
}

/* Unlocking gives a SIM its three tries back. */
static void forget_try(const struct at *at, const char *pin, const struct channel_info *info,
                       const struct channel_events *events)
{
	struct notes notes;

	if (pin && events && read_notes(&notes, events, pin, info, at->name) && was_tried(&notes))
		write_notes(&notes, false);
}

/* Some modems say in an error what others say in an answer. */
static const char *wanted_code(const struct at_reply *reply, char *wanted, size_t size)
{
	if (at_error_is(reply->error, AT_CME_ERROR, 11) ||
	    at_error_is(reply->error, AT_CMS_ERROR, 311))
		return "SIM PIN";
	if (at_error_is(reply->error, AT_CME_ERROR, 12) ||
	    at_error_is(reply->error, AT_CMS_ERROR, 316))
		return "SIM PUK";
	at_field(reply->text, 0, wanted, size);
	return wanted;
}

/* PIN2 and PUK2 guard only some of the SIM's files. */
static bool is_usable(const char *wanted)
{
	return text_alike(wanted, "READY") || text_alike(wanted, "SIM PIN2") ||
	       text_alike(wanted, "SIM PUK2");
}

static bool tells_imsi(struct at *at)
{
	char imsi[20];

	return identity_ask_imsi(at, imsi, sizeof imsi) == AT_DONE;
}

enum sim_state pin_unlock(struct at *at, const char *pin, const struct channel_info *info,
                          const struct channel_events *events, struct fault *why)
{
	struct at_request request = { .command = "AT+CPIN?",
		                      .answer = "+CPIN",
		                      .may_lack_ok = true };
	struct at_reply reply;
	char words[32];

	at_run(at, &request, &reply);

	const char *wanted = wanted_code(&reply, words, sizeof words);
	if (is_usable(wanted)) {
		forget_try(at, pin, info, events);
		return SIM_UNLOCKED;
	}
	if (text_alike(wanted, "SIM PIN"))
		return try_pin(at, pin, info, events, why);
	if (text_alike(wanted, "SIM PUK"))
		return explain(SIM_BLOCKED, why,
		               "SIM is blocked; unblock it in a phone with its PUK");
	if (strstr(wanted, "PIN") || strstr(wanted, "PUK")) {
		fault_format(why, "modem is locked against this SIM: it wants %s", wanted);
		return SIM_FOREIGN;
	}
	if (!wanted[0] && at_error_class(reply.error, generic_profile) != ERROR_SIM &&
	    (reply.status == AT_DONE || tells_imsi(at)))
		return SIM_UNLOCKED;
	if (at_error_is_busy(reply.error))
		return explain(SIM_BUSY, why, "SIM stays busy; try it in a phone");
	return explain(SIM_MISSING, why, "no SIM, or it cannot be read; check that it is seated");
}
