/* What Kannel's parameters ask to have sent, and how. */
#pragma once

#include "http/request.h"
#include "store/messages.h"

/*
 * Sets all but recipient, route and created_by. The message points into `fields` and `body`. On
 * failure, `why` is the answer.
 */
MUST_USE bool sendsms_read_message(const struct request *request, const json_t *fields,
                                   struct new_message *message, struct buffer *body,
                                   struct fault *why);
