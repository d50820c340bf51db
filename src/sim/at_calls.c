/* Incoming calls and USSD. */
#include "base/text.h"
#include "sim/at.h"
#include "sms/ussd.h"

#include <string.h>

enum {
	MOST_RINGS = 10,
	RING_MS = 1000,
	SCHEME_GSM7 = 15,
	SCHEME_UCS2 = 72
};

static void end_call(struct sim_modem *modem, const char *outcome)
{
	sim_record(modem, "call",
	           json_pack("{ss ss}", "caller", modem->session.caller, "outcome", outcome));
	modem->session.rings = 0;
	modem->timers[SIM_TIMER_RING] = 0;
}

void sim_call_ring(struct sim_modem *modem)
{
	const char *caller = modem->session.caller;

	if (modem->session.rings++ == MOST_RINGS) {
		end_call(modem, "missed");
		sim_notify(modem, "NO CARRIER");
		return;
	}
	sim_notify(modem, "RING");
	if (modem->profile.clip)
		sim_notify(modem, "+CLIP: \"%s\",%d,,,,%d", caller, caller[0] == '+' ? 145 : 129,
		           !caller[0]);
	sim_timer_start(modem, SIM_TIMER_RING, RING_MS);
}

static int hang_up(struct sim_at_call *call)
{
	if (call->modem->session.rings) {
		call->modem->counts.calls_rejected++;
		end_call(call->modem, "rejected");
	}
	return SIM_OK;
}

static int pick_up(struct sim_at_call *call)
{
	if (!call->modem->session.rings)
		return SIM_NO_CARRIER;
	end_call(call->modem, "answered");
	return SIM_OK;
}

static int dial(struct sim_at_call *call)
{
	(void)call;
	return SIM_NO_CARRIER;
}

static int show_callers(struct sim_at_call *call)
{
	return sim_at_option(call, &call->modem->profile.clip, 1);
}

static int list_calls(struct sim_at_call *call)
{
	const struct sim_session *session = &call->modem->session;

	return session->rings ? sim_at_value(call, "1,1,4,0,0,\"%s\",145", session->caller)
	                      : SIM_OK;
}

static bool packs_ussd(const struct sim_modem *modem)
{
	return modem->quirks.ussd_packed && !modem->session.ussd_plain;
}

static void add_gsm_codes(struct buffer *to, const char *text)
{
	struct sms_content content = { .bytes = text, .length = strlen(text) };
	struct sms_user_data data;
	struct sms_plan plan;
	struct fault why;

	if (!sms_plan(&content, &plan, &why) || plan.coding != SMS_GSM7) {
		buffer_add_text(to, text);
		return;
	}
	for (unsigned i = 0; i < plan.parts; i++) {
		sms_cut(&content, &plan, i, 0, &data);
		buffer_add(to, data.payload, data.payload_length);
	}
}

static void add_ussd_text(const struct sim_modem *modem, struct buffer *to)
{
	const char *text = modem->settings.ussd_reply;

	if (modem->quirks.ussd_ucs2 || text_equal(modem->profile.charset, "UCS2"))
		sim_add_ucs2(to, text);
	else if (packs_ussd(modem))
		ussd_pack(text, to);
	else if (modem->quirks.ussd_raw_gsm)
		add_gsm_codes(to, text);
	else
		buffer_add_text(to, text);
}

/* Framed here, as the text may hold line breaks and NUL, which is '@' in GSM. */
static void add_ussd_reply(const struct sim_modem *modem, struct buffer *to)
{
	const struct sim_quirks *quirks = &modem->quirks;
	const char *quote = quirks->ussd_unquoted ? "" : "\"";

	buffer_format(to, "\r\n+CUSD: 0,%s", quote);
	add_ussd_text(modem, to);
	buffer_add_text(to, quote);
	if (!quirks->ussd_no_scheme)
		buffer_format(to, ",%d", quirks->ussd_ucs2 ? SCHEME_UCS2 : SCHEME_GSM7);
	buffer_format(to, "%s\r\n", quirks->ussd_junk ? " \x01\xff" : "");
	if (quirks->ussd_separate_end)
		sim_frame(modem, to, "+CUSD: 2");
}

void sim_ussd_answer(struct sim_modem *modem)
{
	if (sim_notices_reach_host(modem))
		add_ussd_reply(modem, &modem->notices);
}

/* False if the string is not spelled as this modem wants it. */
static bool read_ussd_code(const struct sim_modem *modem, const char *raw, struct buffer *code)
{
	bool is_hex = strspn(raw, "0123456789ABCDEFabcdef") == strlen(raw) && strlen(raw) % 2 == 0;

	if (packs_ussd(modem) || text_equal(modem->profile.charset, "UCS2")) {
		ussd_decode(raw, strlen(raw), packs_ussd(modem) ? SCHEME_GSM7 : SCHEME_UCS2,
		            packs_ussd(modem), code);
		return is_hex;
	}
	buffer_add_text(code, raw);
	return strspn(raw, "0123456789*#+") == strlen(raw);
}

static int start_ussd(struct sim_at_call *call, const char *code)
{
	struct sim_modem *modem = call->modem;

	if (!sim_registered(modem))
		return SIM_CME + 30;
	if (modem->timers[SIM_TIMER_USSD])
		return SIM_CME + 3;
	sim_record(modem, "ussd", json_pack("{ss}", "code", code));
	if (!modem->settings.ussd_reply[0])
		return SIM_OK;
	if (modem->quirks.ussd_before_ok)
		add_ussd_reply(modem, &modem->reply);
	else
		sim_timer_start(modem, SIM_TIMER_USSD, modem->settings.ussd_ms);
	return SIM_OK;
}

static int ask_ussd(struct sim_at_call *call)
{
	struct buffer code = { 0 };

	if (sim_at_number(call, 0, 0) == 2)
		call->modem->timers[SIM_TIMER_USSD] = 0;
	if (call->count < 2)
		return SIM_OK;

	bool readable = read_ussd_code(call->modem, call->arguments[1], &code);
	int result = readable ? start_ussd(call, buffer_text(&code)) : SIM_ERROR;
	buffer_free(&code);
	return result;
}

static int choose_ussd_mode(struct sim_at_call *call)
{
	int packed = !call->modem->session.ussd_plain;

	if (!call->modem->quirks.ussd_mode_switch)
		return SIM_UNKNOWN;

	int result = sim_at_option(call, &packed, 1);
	call->modem->session.ussd_plain = !packed;
	return result;
}

const struct sim_at_command sim_call_commands[] = {
	{ .name = "H", .run = hang_up },
	{ .name = "+CHUP", .run = hang_up, .offers = "" },
	{ .name = "A", .run = pick_up },
	{ .name = "D", .run = dial },
	{ .name = "+CLIP", .run = show_callers },
	{ .name = "+CLCC", .run = list_calls, .offers = "" },
	{ .name = "+CRC", .reads = "0" },
	{ .name = "+CVHU", .reads = "0" },
	{ .name = "+CCWA", .reads = "0" },
	{ .name = "+CUSD",
	  .run = ask_ussd,
	  .needs = SIM_NEEDS_CARD,
	  .offers = "(0-2)",
	  .reads = "1" },
	{ .name = "^USSDMODE", .run = choose_ussd_mode },
	{ 0 },
};
