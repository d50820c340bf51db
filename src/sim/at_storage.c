/* Commands that select, list, read and empty the stores (TS 27.005). */
#include "base/text.h"
#include "sim/at.h"
#include "sms/join.h"

#include <string.h>

enum {
	UNREAD = 0,
	READ = 1,
	ANY_STATUS = 4
};

static const char *const status_names[] = { "REC UNREAD", "REC READ", "STO UNSENT", "STO SENT",
	                                    "ALL" };

static bool has_report_store(const struct sim_modem *modem)
{
	return modem->settings.sr_slots || modem->quirks.stored_reports_lost;
}

static int offer_stores(struct sim_at_call *call)
{
	const struct sim_quirks *quirks = &call->modem->quirks;
	const char *first =
		has_report_store(call->modem) ? "\"SM\",\"ME\",\"SR\"" : "\"SM\",\"ME\"";
	const char *third = quirks->sr_not_third_store ? "\"SM\",\"ME\"" : first;

	if (quirks->cpms_no_brackets)
		return sim_at_value(call, "%s", first);
	if (quirks->cpms_nested_brackets)
		return sim_at_value(call, "((%s),(%s),(%s))", first, first, third);
	if (quirks->cpms_at_most_two)
		return sim_at_value(call, "(%s),(%s)", first, first);
	return sim_at_value(call, "(%s),(%s),(%s)", first, first, third);
}

static int tell_stores(struct sim_at_call *call)
{
	const struct sim_modem *modem = call->modem;

	for (int i = 0; i < (modem->quirks.cpms_at_most_two ? 2 : 3); i++) {
		enum sim_store store = modem->profile.cpms[i];

		buffer_add_text(call->lines, i ? "," : "+CPMS: ");
		if (call->form == SIM_READ)
			buffer_format(call->lines, "\"%s\",", sim_store_names[store]);
		buffer_format(call->lines, "%d,%d", sim_store_used(modem, store),
		              sim_store_capacity(modem, store));
	}
	buffer_add_text(call->lines, "\n");
	return SIM_OK;
}

static bool find_store(const struct sim_at_call *call, size_t place, enum sim_store *store)
{
	bool takes_sr = has_report_store(call->modem) &&
	                !(place == 2 && call->modem->quirks.sr_not_third_store);

	for (int i = 0; i < SIM_STORES; i++) {
		if (text_alike(call->arguments[place], sim_store_names[i])) {
			*store = i;
			return i == SIM_SR ? takes_sr
			                   : i == SIM_SM || place < 2 ||
			                             !call->modem->quirks.me_not_third_store;
		}
	}
	return false;
}

static int choose_stores(struct sim_at_call *call)
{
	struct sim_modem *modem = call->modem;
	size_t fewest = modem->quirks.cpms_exactly_three ? 3 : 1;
	size_t most = modem->quirks.cpms_at_most_two ? 2 : 3;
	enum sim_store chosen[3];

	modem->session.storage_asked = true;
	if (call->form == SIM_TEST)
		return offer_stores(call);
	if (call->form == SIM_READ)
		return tell_stores(call);
	if (call->count < fewest || call->count > most)
		return SIM_ERROR;
	memcpy(chosen, modem->profile.cpms, sizeof chosen);
	for (size_t place = 0; place < call->count; place++)
		if (!find_store(call, place, &chosen[place]))
			return SIM_CMS + 302;
	memcpy(modem->profile.cpms, chosen, sizeof chosen);
	return modem->quirks.cpms_no_counts ? SIM_OK : tell_stores(call);
}

static void add_as_text(struct sim_at_call *call, const struct sim_message *message)
{
	const struct sms_user_data *data = NULL;
	struct sms_joined joined = { 0 };
	struct sms_tpdu tpdu;
	struct fault why;

	if (pdu_decode(&message->pdu, &tpdu, &why) && tpdu.kind == PDU_DELIVER) {
		data = &tpdu.deliver.data;
		sms_join(&data, 1, &joined);
	}
	buffer_format(call->lines, "\"%s\",\"%s\",,\"24/01/01,12:00:00+00\"\n%s\n",
	              status_names[message->status], data ? tpdu.deliver.from : "",
	              buffer_text(&joined.text));
	sms_joined_free(&joined);
}

/* The header's fields between the index and the length. */
static void add_status(struct sim_at_call *call, int status, bool listing)
{
	const struct sim_quirks *quirks = &call->modem->quirks;

	if (quirks->header_length_only && !listing)
		return;
	if (quirks->header_no_status)
		buffer_add_text(call->lines, ",,");
	else if (quirks->header_no_alpha || quirks->header_length_only)
		buffer_format(call->lines, "%d,", status);
	else
		buffer_format(call->lines, "%d,%s,", status,
		              quirks->header_quoted_alpha ? "\"\"" : "");
}

static void add_as_pdu(struct sim_at_call *call, const struct sim_message *message, bool listing)
{
	const struct sim_quirks *quirks = &call->modem->quirks;
	struct buffer hex = { 0 };
	size_t length = sim_message_format(call->modem, message, true, &hex);

	add_status(call, message->status, listing);
	buffer_format(call->lines, "%zu%s%s%s%s", length, quirks->pdu_on_header_line ? "," : "\n",
	              buffer_text(&hex), quirks->pdu_comma_zero ? ",0" : "",
	              listing && quirks->glued_listing ? "" : "\n");
	buffer_free(&hex);
}

static void add_entry(struct sim_at_call *call, struct sim_message *message, int slot, bool listing)
{
	buffer_format(call->lines, "%s: ", call->name);
	if (listing || call->modem->quirks.header_with_index)
		buffer_format(call->lines, "%d,", slot + sim_store_first_index(call->modem));
	if (call->modem->profile.cmgf)
		add_as_text(call, message);
	else
		add_as_pdu(call, message, listing);
	if (message->status == UNREAD)
		message->status = READ;
}

static int wanted_status(const struct sim_at_call *call)
{
	for (int status = 0; call->count && status <= ANY_STATUS; status++)
		if (call->modem->profile.cmgf &&
		    text_alike(call->arguments[0], status_names[status]))
			return status;
	return sim_at_number(call, 0, UNREAD);
}

static bool hangs_on(const struct sim_modem *modem, int slot)
{
	return modem->profile.cpms[0] == SIM_SM && modem->slots[SIM_SM][slot] &&
	       slot + sim_store_first_index(modem) == modem->settings.bad_slot;
}

static int list_store(struct sim_at_call *call)
{
	enum sim_store store = call->modem->profile.cpms[0];
	int wanted = wanted_status(call);

	if (wanted < 0 || wanted > ANY_STATUS)
		return SIM_CMS + 304;
	if (call->modem->quirks.listing_silent)
		return SIM_NO_RESULT;
	if (call->modem->quirks.listing_empty)
		return SIM_OK;
	for (int slot = 0; slot < sim_store_capacity(call->modem, store); slot++) {
		struct sim_message *message = sim_store_peek(call->modem, store, slot);

		if (hangs_on(call->modem, slot))
			return SIM_NO_RESULT;
		if (!message || (wanted != ANY_STATUS && wanted != message->status))
			continue;
		add_entry(call, message, slot, true);
		if (!call->first_entry)
			call->first_entry = call->lines->length;
	}
	return SIM_OK;
}

/* -1 if the first argument is no index of the store. */
static int named_slot(const struct sim_at_call *call)
{
	int slot = sim_at_number(call, 0, -1) - sim_store_first_index(call->modem);

	return slot >= 0 && slot < sim_store_capacity(call->modem, call->modem->profile.cpms[0])
	               ? slot
	               : -1;
}

static int read_empty_slot(struct sim_at_call *call)
{
	const struct sim_quirks *quirks = &call->modem->quirks;

	if (quirks->empty_slot_00)
		return sim_at_value(call, "0,,0\n00");
	if (quirks->empty_slot_ff)
		return sim_at_value(call, "0,,15\n00FFFFFFFFFFFFFFFFFFFFFFFFFFFFFF");
	if (quirks->empty_slot_ok)
		return SIM_OK;
	return SIM_CMS + (quirks->empty_slot_500 ? 500 : 321);
}

static int read_slot(struct sim_at_call *call)
{
	int slot = named_slot(call);

	if (slot < 0)
		return SIM_CMS + 321;
	if (hangs_on(call->modem, slot))
		return SIM_NO_RESULT;

	struct sim_message *message =
		sim_store_peek(call->modem, call->modem->profile.cpms[0], slot);
	if (!message)
		return read_empty_slot(call);
	add_entry(call, message, slot, false);
	return SIM_OK;
}

static bool read_long_part(const struct sim_message *message, struct sms_tpdu *tpdu)
{
	struct fault why;

	return message && pdu_decode(&message->pdu, tpdu, &why) && tpdu->kind == PDU_DELIVER &&
	       tpdu->deliver.piece.total > 1;
}

/* The number of the part in `slot` if that belongs to the same message as `part`; else 0. */
static int number_within(const struct sms_deliver *part, const struct sim_message *slot)
{
	struct sms_tpdu other;

	if (!read_long_part(slot, &other) ||
	    other.deliver.piece.reference != part->piece.reference ||
	    !text_equal(other.deliver.from, part->from))
		return 0;
	return other.deliver.piece.number;
}

/* Only the first of a message's stored parts can be deleted, and the others go with it. */
static int erase_whole_message(struct sim_modem *modem, enum sim_store store, int named)
{
	struct sim_message **slots = modem->slots[store];
	struct sms_tpdu part;

	if (!slots[named])
		return SIM_CMS + 321;

	bool is_part = read_long_part(slots[named], &part);
	for (int slot = 0; is_part && slot < SIM_MAX_SLOTS; slot++) {
		int number = number_within(&part.deliver, slots[slot]);

		if (number && number < part.deliver.piece.number)
			return SIM_CMS + 321;
	}
	for (int slot = 0; slot < SIM_MAX_SLOTS; slot++)
		if (slot == named || (is_part && number_within(&part.deliver, slots[slot])))
			sim_store_erase(modem, store, slot);
	return SIM_OK;
}

/* The flag takes read messages (1), then also sent (2), unsent (3) and unread ones (4). */
static int erase_by_status(struct sim_modem *modem, enum sim_store store, int flag)
{
	static const int least_flag[] = { 4, 1, 3, 2 };

	for (int slot = 0; slot < SIM_MAX_SLOTS; slot++)
		if (modem->slots[store][slot] &&
		    flag >= least_flag[modem->slots[store][slot]->status])
			sim_store_erase(modem, store, slot);
	return SIM_OK;
}

static int erase(struct sim_at_call *call)
{
	struct sim_modem *modem = call->modem;
	enum sim_store store = modem->profile.cpms[0];
	int first = sim_store_first_index(modem);
	int flag = sim_at_number(call, 1, 0);
	int slot = named_slot(call);

	if (call->form == SIM_TEST)
		return sim_at_value(call, "(%d-%d),(0-4)", first,
		                    first + sim_store_capacity(modem, store) - 1);
	if (modem->quirks.cmgd_needs_flag && call->count < 2)
		return SIM_ERROR;
	if (flag > 0 && flag <= 4)
		return erase_by_status(modem, store, flag);
	if (flag || slot < 0)
		return SIM_CMS + 321;
	if (modem->quirks.delete_takes_all_parts)
		return erase_whole_message(modem, store, slot);
	sim_store_erase(modem, store, slot);
	return SIM_OK;
}

const struct sim_at_command sim_storage_commands[] = {
	{ .name = "+CPMS", .run = choose_stores, .needs = SIM_NEEDS_SMS },
	{ .name = "+CMGL", .run = list_store, .needs = SIM_NEEDS_SMS, .offers = "(0-4)" },
	{ .name = "+CMGR", .run = read_slot, .needs = SIM_NEEDS_SMS, .offers = "" },
	{ .name = "+CMGD", .run = erase, .needs = SIM_NEEDS_SMS },
	{ 0 },
};
