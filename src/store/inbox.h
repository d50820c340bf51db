/* Writing received messages to the inbox. */
#pragma once

#include "sms/join.h"
#include "sms/pdu.h"
#include "store/layout.h"
#include "store/sql.h"

struct inbox_message {
	char sender[PDU_ADDRESS_SIZE];
	char modem[NAME_SIZE];
	struct sms_joined content; /* an unreadable PDU is in `data` */
	bool unreadable;
	int parts;
	bool complete;
	msec sent_at; /* 0 if unknown */
	msec received_at;
};

/*
 * Inside a transaction. `as_bytes` is for a table that refused the text, as one in a narrow
 * character set may: sender and body are cut down to ASCII, and `data` holds the text as UTF-8.
 */
MUST_USE bool inbox_insert(struct session *session, const struct layout *layout,
                           const struct inbox_message *message, bool as_bytes);
