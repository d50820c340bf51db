/* What a channel receives, on its way to the journal. */
#include "gateway/worker_state.h"

#include "base/log.h"
#include "journal/arrivals.h"

enum {
	MOST_HELD_REPORTS = 256
};

static bool take_report(struct worker *worker, const struct sms_report *report, bool has_copy)
{
	if (worker->awaits_reference && worker->held_count < MOST_HELD_REPORTS) {
		worker->held_reports = memory_grow(worker->held_reports, worker->held_count,
		                                   &worker->held_capacity, sizeof *report);
		worker->held_reports[worker->held_count++] = *report;
		worker->held_have_copies |= has_copy;
		return true;
	}
	if (!worker->sim ||
	    !journal_report(worker->journal, worker->sim, report, has_copy || !worker->will_commit))
		return false;
	channel_slot_note_report(worker->slot);
	return true;
}

void worker_release_reports(struct worker *worker, int64_t sim)
{
	for (size_t i = 0; i < worker->held_count; i++)
		journal_report(worker->journal, sim, &worker->held_reports[i], false);
	if (worker->held_count)
		channel_slot_note_report(worker->slot);
	if (worker->held_have_copies) /* the channel is about to acknowledge them */
		journal_flush(worker->journal);
	worker->held_count = 0;
	worker->held_have_copies = false;
}

static bool on_received(void *owner, const struct pdu *pdu, bool has_copy)
{
	struct worker *worker = owner;
	const char *modem = worker->settings->name;
	char database[NAME_SIZE];
	struct sms_tpdu tpdu;
	struct fault why = { "it is an outgoing message" };
	bool readable = pdu_decode(pdu, &tpdu, &why) && tpdu.kind != PDU_SUBMIT;

	if (readable && tpdu.kind == PDU_REPORT)
		return take_report(worker, &tpdu.report, has_copy);
	if (readable && deliver_is_silent(&tpdu.deliver)) {
		log_info("modem %s: dropped a silent (type 0) message", modem);
		return true;
	}
	struct config *config = scheduler_config(worker->scheduler);
	channel_slot_inbox(worker->slot, database);
	struct reception reception = { config, modem, worker->sim_name, database };
	bool taken = journal_take_part(worker->journal, &reception, pdu, readable ? &tpdu : NULL);

	config_release(config);
	if (!taken)
		return false;
	if (!readable)
		log_warning("modem %s: a PDU cannot be read, and goes to the inbox raw: %s", modem,
		            why.text);
	channel_slot_note_received(worker->slot, 1);
	return true;
}

static void on_called(void *owner, const char *caller)
{
	struct worker *worker = owner;
	char database[NAME_SIZE];
	struct config *config = scheduler_config(worker->scheduler);
	struct reception reception = { config, worker->settings->name, worker->sim_name, database };

	channel_slot_inbox(worker->slot, database);
	if (!journal_take_call(worker->journal, &reception, caller))
		log_warning("modem %s: a call could not be recorded", reception.modem);
	config_release(config);
}

static bool on_arrived(void *owner, const struct channel_arrivals *arrivals)
{
	struct worker *worker = owner;
	char database[NAME_SIZE];

	if (!worker->sim)
		return false;
	struct config *config = scheduler_config(worker->scheduler);
	channel_slot_inbox(worker->slot, database);
	struct reception reception = { config, worker->settings->name, worker->account, database };
	bool taken = journal_take_arrivals(worker->journal, worker->sim, &reception, arrivals);

	config_release(config);
	if (taken && arrivals->receipt_count)
		channel_slot_note_report(worker->slot);
	if (taken && arrivals->message_count)
		channel_slot_note_received(worker->slot, arrivals->message_count);
	return taken;
}

static void on_confirmed(void *owner, int64_t connection, int64_t serial)
{
	struct worker *worker = owner;

	journal_confirm_arrivals(worker->journal, connection, serial);
	worker->has_deferred = true;
}

static void on_disconnected(void *owner, int64_t connection)
{
	struct worker *worker = owner;

	journal_note_disconnection(worker->journal, connection);
	worker->has_deferred = true;
}

void worker_receiving_open(struct worker *worker)
{
	worker->events.received = on_received;
	worker->events.arrived = on_arrived;
	worker->events.confirmed = on_confirmed;
	worker->events.disconnected = on_disconnected;
	worker->events.called = on_called;
}
