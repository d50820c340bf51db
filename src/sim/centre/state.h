/* What the centre's files share. Nothing here waits. Times are clock_system_micros. */
#pragma once

#include "base/net.h"
#include "sim/centre/wire.h"
#include "sim/fields.h"
#include "sim/poller.h"
#include "sim/rules.h"

#include <pthread.h>
#include <stdio.h>

enum {
	CENTRE_MAX_SESSIONS = 16,
	CENTRE_MAX_QUEUED = 1000000,
	CENTRE_ID_SIZE = 65
};

enum centre_id_form {
	ID_DECIMAL,
	ID_PADDED_DECIMAL,
	ID_HEX,
	ID_UPPER_HEX,
	ID_PADDED_HEX,
	ID_UUID,
	ID_UPPER_UUID,
	ID_NONE
};

enum receipt_shape {
	RECEIPT_BOTH,
	RECEIPT_TEXT,
	RECEIPT_FIELDS,
	RECEIPT_SHORT,
	RECEIPT_CAPITALS,
	RECEIPT_PAYLOAD,
	RECEIPT_DATA_SM,
	RECEIPT_MIXED_IDS
};

/* The names of message_state's values, from 0. */
extern const char *const centre_states[];

struct centre_settings {
	char system_id[64], password[64];
	int64_t bind_status;
	bool transceiver, silent, reading, latin1;
	int64_t answer_ms, rate, window, credit, empty_status;
	int64_t next_id, answer_id, receipt_id; /* enum centre_id_form */
	int64_t receipt;                        /* enum receipt_shape */
	int64_t report_ms, report_state, deliver_window, retry_ms;
	bool hold_reports, report_before_answer, pending_report_first;
};

/* A PDU that waits for its time, or for its acknowledgement. */
struct centre_pdu {
	struct centre_pdu *next;
	int64_t due;
	uint32_t command, status, sequence;
	bool then_cut;
	int64_t serial; /* of the part that a receipt is about, or of an incoming part */
	bool is_receipt;
	size_t length;
	char body[];
};

/* Owns its PDUs, in order of `due`. */
struct centre_queue {
	struct centre_pdu *first, *last;
	size_t length;
};

struct centre_session {
	io_handle socket; /* NO_HANDLE for a free place */
	bool may_submit, may_receive, closing;
	uint32_t sequence;
	struct buffer input, output;
	struct centre_queue answers, unacknowledged;
};

struct centre_counts {
	int64_t connections, binds, sent, refused, throttled, most_in_flight, enquiries, unbinds;
	int64_t acknowledged, incoming;
	int64_t first_sent_us, last_sent_us;
};

struct centre {
	pthread_mutex_t lock;
	pthread_mutex_t turnstile; /* a busy loop would otherwise take the lock again at once */
	pthread_t thread;
	bool stopping;
	struct poller *poller;
	struct net_address address;
	io_handle listener;
	FILE *air;

	int64_t now;
	struct centre_settings settings;
	struct sim_rules rules;
	struct centre_session sessions[CENTRE_MAX_SESSIONS];
	struct centre_queue deliveries, held_reports;
	int64_t second_began, sent_this_second;
	uint8_t piece_reference;
	struct centre_counts counts;
};

/* centre.c */

MUST_USE bool centre_listen(struct centre *centre, struct fault *why);
/* Takes `fields`. */
void centre_record(struct centre *centre, const char *event, json_t *fields);

/* queue.c */

/* Release with free(). */
struct centre_pdu *centre_pdu_new(uint32_t command, const void *body, size_t length, int64_t due);
void centre_queue_add(struct centre_queue *queue, struct centre_pdu *pdu);
/* Both give NULL if there is none. */
struct centre_pdu *centre_queue_take_due(struct centre_queue *queue, int64_t now);
struct centre_pdu *centre_queue_take_numbered(struct centre_queue *queue, uint32_t sequence);
void centre_queue_clear(struct centre_queue *queue);

/* session.c */

/* Returns when there is more to do. */
int64_t centre_session_serve(struct centre *centre, struct centre_session *session);
void centre_session_write(struct centre_session *session, uint32_t command, uint32_t status,
                          uint32_t sequence, const void *body, size_t length);
/* What it had not acknowledged is delivered again. */
void centre_session_close(struct centre *centre, struct centre_session *session);

/* submit.c */

void centre_take_submit(struct centre *centre, struct centre_session *session, uint32_t sequence,
                        struct wire_reader body);

/* deliver.c */

void centre_spell_id(int64_t serial, int64_t form, char id[static CENTRE_ID_SIZE]);
void centre_order_receipt(struct centre *centre, int64_t serial, const char *phone,
                          const char *sender, int64_t state, int64_t due);
/* `given` holds the fields of the `receive` command. */
MUST_USE bool centre_bring_message(struct centre *centre, const json_t *given, int64_t serial,
                                   struct fault *why);
void centre_bring(struct centre *centre, uint32_t command, const struct buffer *body);

/* control.c */

extern const struct centre_settings centre_usual_settings;
/* Adds to the object `result`. */
MUST_USE bool centre_apply(struct centre *centre, const char *line, json_t *result,
                           struct fault *why);
