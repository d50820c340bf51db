/* What the routes that queue messages share. */
#pragma once

#include "http/api/recipients.h"
#include "http/routes.h"
#include "store/messages.h"

#define MESSAGE_OPTIONS "priority send_at expires_at route want_report flash client_ref campaign"

enum {
	LONGEST_BODY = SMS_MAX_PARTS * SMS_MAX_SEPTETS
};

/* Refuses a route that is closed to the request's database. */
MUST_USE bool take_route(struct fields fields, const char **route);

/* The caller as a row's created_by. It lasts as long as the request. */
const char *created_by_of(struct request *request);

/* Sets all but recipient and body. */
MUST_USE bool read_message_options(struct fields fields, struct new_message *message);

/* Queues them in one transaction, and answers with a Queued of docs/openapi.json. */
void queue_and_answer(struct request *request, const struct new_message *messages, size_t count,
                      size_t skipped);

/* The same, with a copy of `model` for each. Its client_ref gets the number added. */
void queue_for_each(struct request *request, const struct new_message *model,
                    const struct recipients *recipients, size_t skipped);

/* Removes from a row of browse.h what this caller may not see, and returns the row. */
json_t *row_for(const struct request *request, json_t *row);
