/* What is remembered between the notifications of monitoring tools. Any thread may call. */
#pragma once

#include "base/json.h"

struct alert_history;

struct alert_history *alert_history_new(void);
void alert_history_free(struct alert_history *history);

/*
 * A number that stays the same while a notification with this hash is only a retry, or another
 * Alertmanager's copy. It comes from the wall clock, so that other nodes and runs mostly agree.
 */
int64_t alert_history_period(struct alert_history *history, uint64_t hash);

/* Shows that an alert did not reach all of its recipients. With `why` NULL, that it now has. */
void alert_history_note(struct alert_history *history, const char *database, const char *alert,
                        const char *why);
void alert_history_describe(struct alert_history *history, json_t *problems);
