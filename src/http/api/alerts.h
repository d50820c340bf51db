/* What the routes for monitoring tools share. */
#pragma once

#include "http/api/sending.h"

#define ALERT_PARAMETERS DATABASE_AND("to route priority")

/* Urgent, unless the query gives a priority. False once refused. */
MUST_USE bool alert_read_options(struct request *request, struct new_message *model);

/* Whether a text is short enough for an alert. */
bool alert_fits(const char *text, const struct sending_config *rules);
/* As much of its start as fits. Release it with free(). */
NEVER_NULL char *alert_cut(const char *text, const struct sending_config *rules);

/* A tool gives up after a 4xx, so that shows as a problem, until one of its alerts passes. */
void alert_note_outcome(struct request *request, const char *name);
