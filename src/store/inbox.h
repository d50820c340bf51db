/* Writing received messages to the inbox: always ours, and the application's where it has one. */
#pragma once

#include "database/sql.h"
#include "sms/join.h"
#include "store/layout/layout.h"

#include <jansson.h>

struct inbox_message {
	char sender[PDU_ADDRESS_SIZE];
	char modem[NAME_SIZE];
	struct sms_joined content;                         /* an unreadable PDU is in `data` */
	const struct sms_user_data *pieces[SMS_MAX_PARTS]; /* NULL where one is missing */
	int parts;
	int class; /* -1 if it has none */
	bool unreadable;
	bool complete;
	msec sent_at; /* 0 if unknown */
	msec received_at;

	char centre[PDU_ADDRESS_SIZE]; /* the service centre; "" if unknown */

	/* For a table that refused the text: it is cut down to ASCII, and our `data` holds it as
	 * UTF-8. */
	bool as_ascii;
	bool ours_whole; /* with `as_ascii`: only the application's table gets it so */
	/* An earlier try may have left it in a table that has no transactions. */
	bool tried_before;
	/* Optional: an array that gets the keys of its rows in Gammu's inbox, or else in ours. */
	json_t *ids;
};

/* Both inside a transaction. A call has only a sender, a modem and a time. */
MUST_USE bool inbox_insert(struct session *session, const struct inbox_message *message);
MUST_USE bool inbox_insert_call(struct session *session, const struct inbox_message *call);

/* Outside a transaction. Fails with DB_DENIED if the account may not read the rows' keys. */
MUST_USE bool inbox_shows_ids(struct session *session);

/* The rest is for layouts. */

bool inbox_insert_mapped(struct session *session, const struct inbox_message *message);
/* As much of `text` as a column can hold. Release the results with free(), also after a failure. */
MUST_USE bool inbox_fit(struct session *session, const struct text_room *room, const char *text,
                        char **fitted);
MUST_USE bool inbox_fit_texts(struct session *session, const struct inbox_message *message,
                              const char *text, char **sender, char **body);
/* 0 if the centre's stamp is missing, or beyond what a column can hold. */
msec inbox_sent_at(const struct inbox_message *message);
