#include "modem/network.h"

#include "base/text.h"

#include <string.h>

/* <stat> in TS 27.007 7.2 */
enum {
	NOT_SEARCHING = 0,
	HOME = 1,
	SEARCHING = 2,
	DENIED = 3,
	ROAMING = 5,
	SMS_ONLY_HOME = 6,
	SMS_ONLY_ROAMING = 7,
	EMERGENCY_ONLY = 8,
	NO_FALLBACK_HOME = 9,
	NO_FALLBACK_ROAMING = 10
};

static const char *const registration_commands[] = { "AT+CREG?", "AT+CEREG?", "AT+CGREG?",
	                                             "AT+C5GREG?" };

/* From the least informative to the most. */
static const struct {
	int state;
	const char *cause;
	const char *reason;
} refusals[] = {
	{ NOT_SEARCHING, "not_registered",
	  "not registered with a network; check the antenna and the coverage" },
	{ SEARCHING, "searching", "searching for a network; check the antenna and the coverage" },
	{ EMERGENCY_ONLY, "emergency_only",
	  "the network allows emergency calls only; check the SIM's account" },
	{ DENIED, "registration_denied",
	  "the network denies registration; check that the SIM is active" },
};

/* An unsolicited line of the same name lacks the first field, and may be among the answers. */
static int state_in(const char *lines)
{
	int state = -1;

	for (const char *line = lines; *line; line = strchr(line, '\n') + 1) {
		char second[8];

		at_field(line, 1, second, sizeof second);
		if (at_number(line, 1) >= 0 && strlen(second) < 4)
			state = at_number(line, 1);
	}
	return state;
}

static void note_refusal(struct registration *registration, int state)
{
	int rank = 1;

	for (size_t i = 0; i < COUNT_OF(refusals); i++)
		if (refusals[i].state == state)
			rank = (int)i + 1;
	registration->worst = (int)greatest(registration->worst, rank);
}

enum registration_verdict network_ask_registration(struct registration *registration, struct at *at,
                                                   struct channel_info *info, struct fault *why)
{
	struct at_reply reply;

	at_ask(at, registration_commands[registration->cursor], "REG", &reply);

	int state = state_in(reply.text);
	bool home = state == HOME || state == SMS_ONLY_HOME || state == NO_FALLBACK_HOME;
	bool roaming =
		state == ROAMING || state == SMS_ONLY_ROAMING || state == NO_FALLBACK_ROAMING;
	if (home || roaming) {
		*registration = (struct registration){ .cursor = registration->cursor };
		info->roaming = roaming;
		return REGISTERED;
	}
	if (state >= 0 || at_error_class(reply.error, generic_profile) == ERROR_SIM)
		note_refusal(registration, state);
	registration->cursor = (registration->cursor + 1) % COUNT_OF(registration_commands);
	if (++registration->asked < COUNT_OF(registration_commands))
		return REGISTRATION_UNDECIDED;

	int worst = registration->worst;
	*registration = (struct registration){ .cursor = registration->cursor };
	if (!worst)
		return REGISTERED; /* it knows none of the commands, so try to send */
	registration->cause = refusals[worst - 1].cause;
	fault_format(why, "%s", refusals[worst - 1].reason);
	return NOT_REGISTERED;
}

void network_ask_signal(struct at *at, struct channel_info *info)
{
	struct at_reply reply;

	at_ask(at, "AT+CSQ", "+CSQ", &reply);

	int level = at_number(reply.text, 0);
	info->signal_dbm = level >= 0 && level <= 31 ? 2 * level - 113 : 0;
}

void network_ask_operator(struct at *at, struct channel_info *info)
{
	/* By <AcT> in TS 27.007 7.3 */
	static const char *const generations[] = { "2G", "2G", "3G", "2G", "3G", "3G", "3G",
		                                   "4G", "2G", "4G", "4G", "5G", "5G", "5G" };
	struct at_reply reply;

	at_ask(at, "AT+COPS?", "+COPS", &reply);
	at_field(reply.text, 2, info->network, sizeof info->network);

	int access = at_number(reply.text, 3);
	TEXT_COPY(info->technology,
	          access >= 0 && (size_t)access < COUNT_OF(generations) ? generations[access] : "");
}

void network_ask_code(struct at *at, struct channel_info *info)
{
	struct at_reply reply = { .text = "" };

	if (at_tell(at, "AT+COPS=3,2"))
		at_ask(at, "AT+COPS?", "+COPS", &reply);
	at_tell(at, "AT+COPS=3,0");
	at_field(reply.text, 2, info->network_code, sizeof info->network_code);
	if (info->network_code[strspn(info->network_code, AT_DIGITS)])
		info->network_code[0] = '\0';
}

bool network_ask_number(struct at *at, struct channel_info *info)
{
	enum {
		INTERNATIONAL = 145
	};
	struct at_reply reply;
	struct sms_number number;
	struct fault why;
	char field[32] = "+";

	at_ask(at, "AT+CNUM", "+CNUM", &reply);
	at_field(reply.text, 1, field + 1, sizeof field - 1);

	const char *typed = field + (field[1] == '+' || at_number(reply.text, 2) != INTERNATIONAL);
	if (number_parse(typed, strlen(typed), &number, &why))
		TEXT_COPY(info->number, number.text);
	return !at_error_is_busy(reply.error);
}
