#include "support/safe_dialogue.h"

#include "base/json.h"
#include "base/stamp.h"
#include "base/text.h"
#include "modem/at_trace.h"

#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LETTERS CAPITALS "abcdefghijklmnopqrstuvwxyz"
#define NAME_MARKS "+^#$%*!"

enum {
	LONGEST_NUMBER = 3, /* a PIN has four digits */
	LONGEST_ERROR_CODE = 4
};

static const char *const whole_lines[] = {
	"AT",    "ATE0",  "ATH",        "ATI",        "ATQ0V1",    "ATZ",     "OK",
	"ERROR", "RING",  "BUSY",       "NO CARRIER", "NO ANSWER", ">",       "> ",
	"RDY",   "START", "Call Ready", "SMS Ready",  "SMS DONE",  "PB DONE", "COMMAND NOT SUPPORT",
};

/* No field of these is a text or a phone number, so each is judged by itself. */
static const char technical_names[] =
	"+C5GREG +CBC +CDSI +CEREG +CFUN +CGATT +CGREG +CGSMS +CMEE +CMGD +CMGF +CMGS +CMMS +CMTI "
	"+CNMA +CNMI +COPS +CPAS +CPINR +CPMS +CREG +CSCS +CSMS +CSQ +QURCCFG $QCMTI ^HCSQ ^MODE "
	"^RSSI";

/* These, and any other command's answer, are shown up to the first field that is hidden. */
static const char other_names[] =
	"+CBM +CCLK +CCWA +CDS +CGEV +CIEV +CLCC +CLIP +CMGL +CMGR +CMT +CNUM +CPIN +CRING +CTZE "
	"+CTZV "
	"+CUSD +ICCID +PBREADY +QIND +QSIMSTAT +QUSIM +SIM +SIMCARD +SMS +STIN +WIND +ZUSIMR #STN "
	"^BOOT "
	"^DSFLOWRPT ^HCMT ^NWTIME ^SIMST ^SMGO ^SMMEMFULL ^SRVST ^SYSSTART";

/* The answers to these name the product. */
static const char product_commands[] = "I +CGMI +CGMM +CGMR +GMI +GMM +GMR";

static const char *const keywords[] = {
	"",        "?",         "SM",       "ME",           "MT",        "SR",       "BM",
	"TA",      "GSM",       "IRA",      "UCS2",         "HEX",       "UTF-8",    "8859-1",
	"PCCP437", "READY",     "SIM PIN",  "SIM PUK",      "SIM PIN2",  "SIM PUK2", "PH-NET PIN",
	"VOICE",   "NOT READY", "SMS DONE", "NOT INSERTED", "PB DONE",   "LTE",      "WCDMA",
	"urcport", "usbat",     "usbmodem", "uart1",        "NOSERVICE",
};

static bool is_among(const char *const *list, size_t count, const char *text, size_t length)
{
	for (size_t i = 0; i < count; i++)
		if (strlen(list[i]) == length && strncmp(list[i], text, length) == 0)
			return true;
	return false;
}

/* Such as 31, -1 or (0-2). */
static bool is_short_number(const char *field, size_t length)
{
	const char *at = field + (*field == '(');
	size_t digits = strspn(at, DIGITS);
	size_t more = at[digits] == '-' ? strspn(at + digits + 1, DIGITS) : 0;

	at += digits + (more ? more + 1 : 0);
	at += *at == ')';
	return at == field + length && digits + more <= LONGEST_NUMBER + (*field == '(');
}

static bool is_harmless(const char *field, size_t length)
{
	size_t before = strspn(field, "(\"");
	size_t end = length;

	while (end > before && strchr("\")", field[end - 1]))
		end--;
	return is_short_number(field, length) ||
	       (before <= end &&
	        is_among(keywords, COUNT_OF(keywords), field + before, end - before));
}

static size_t field_length(const char *field)
{
	size_t length = 0;

	for (bool quoted = false; field[length] && (quoted || field[length] != ','); length++)
		quoted ^= field[length] == '"';
	return length;
}

static void add_fields(const char *field, bool each_by_itself, struct buffer *shown)
{
	for (;;) {
		size_t length = field_length(field);
		bool harmless = is_harmless(field, length);

		buffer_add(shown, harmless ? field : HIDDEN, harmless ? length : strlen(HIDDEN));
		if (!field[length] || (!harmless && !each_by_itself))
			return;
		buffer_add_text(shown, ",");
		field += length + 1;
	}
}

/* Takes a name such as +CSQ off the start of the line; "" if it has none. */
static const char *take_name(const char *line, char *name, size_t size)
{
	size_t length = *line && strchr(NAME_MARKS, *line) && line[1] && strchr(LETTERS, line[1])
	                        ? 1 + strspn(line + 1, LETTERS)
	                        : 0;

	if (text_starts_with(line, "+C5GREG"))
		length = strlen("+C5GREG");
	if (length >= size)
		length = 0;
	snprintf(name, size, "%.*s", (int)length, line);
	return line + length;
}

static void add_named(const char *name, const char *rest, struct buffer *shown)
{
	size_t signs = strspn(rest, "=: ");

	buffer_format(shown, "%s%.*s", name, (int)signs, rest);
	add_fields(rest + signs, names_include(technical_names, name), shown);
}

/* A number, or the words of TS 27.007 9.2 and TS 27.005 3.2.5. */
static bool is_error(const char *line)
{
	if (!text_starts_with(line, "+CME ERROR:") && !text_starts_with(line, "+CMS ERROR:"))
		return false;

	const char *cause = strchr(line, ':') + 1;
	cause += *cause == ' ';
	return (!cause[strspn(cause, DIGITS)] && strlen(cause) <= LONGEST_ERROR_CODE) ||
	       !cause[strspn(cause, LETTERS " ")];
}

static bool is_length_only(const char *line)
{
	size_t digits = *line == '(' ? strspn(line + 1, DIGITS) : 0;

	return digits && digits <= LONGEST_ERROR_CODE &&
	       text_equal(line + 1 + digits, " characters)");
}

void safe_dialogue_add(struct dialogue_filter *filter, bool sent, const char *line,
                       struct buffer *shown)
{
	bool is_command = text_starts_with(line, "AT"); /* or its echo */
	char name[sizeof filter->command];
	const char *rest = take_name(line + (is_command ? strlen("AT") : 0), name, sizeof name);

	if (sent && is_command)
		TEXT_COPY(filter->command, text_equal(line, "ATI") ? "I" : name);

	bool is_asked = *name && text_equal(name, filter->command);
	bool names_product = !sent && *filter->command && (!*name || is_asked) &&
	                     names_include(product_commands, filter->command) &&
	                     is_product_name(rest);

	if (is_among(whole_lines, COUNT_OF(whole_lines), line, strlen(line)) || is_error(line) ||
	    is_length_only(line) || names_product) {
		buffer_add_text(shown, line);
	} else if (is_asked || (*name && (names_include(technical_names, name) ||
	                                  names_include(other_names, name)))) {
		buffer_add_text(shown, is_command ? "AT" : "");
		add_named(name, rest, shown);
	} else {
		buffer_format(shown, "(%zu characters)", strlen(line));
	}
	if (text_equal(line, "OK") || text_equal(line, "ERROR") || is_error(line))
		filter->command[0] = '\0';
}

struct gathering {
	const struct safe_text *safe;
	json_t *dialogues;
	json_t *lines;
	struct dialogue_filter filter;
	int ports;
};

static void add_line(void *context, msec at, bool sent, const char *text)
{
	struct gathering *gathering = context;
	struct buffer shown = { 0 };

	safe_dialogue_add(&gathering->filter, sent, text, &shown);
	json_array_append_new(gathering->lines, json_text("%s %s %s", stamp_format(at).text,
	                                                  sent ? "->" : "<-", buffer_text(&shown)));
	buffer_free(&shown);
}

static void add_dialogue(void *context, const char *name)
{
	struct gathering *gathering = context;
	const char *alias = safe_text_alias(gathering->safe, name);
	char *key = alias ? text_new(alias) : text_format("port%d", ++gathering->ports);

	gathering->lines = json_array();
	gathering->filter = (struct dialogue_filter){ 0 };
	at_trace_recall_start_up(name, add_line, gathering);
	gathering->filter = (struct dialogue_filter){ 0 };
	at_trace_recall(name, add_line, gathering);
	json_object_set_new(gathering->dialogues, key, gathering->lines);
	free(key);
}

json_t *safe_dialogues(const struct safe_text *safe)
{
	struct gathering gathering = { safe, .dialogues = json_object() };

	at_trace_list(add_dialogue, &gathering);
	return gathering.dialogues;
}
