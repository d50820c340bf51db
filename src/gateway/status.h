/* How the node is, for people and for monitoring. Any thread. */
#pragma once

#include "gateway/gateway.h"

#include <jansson.h>

/*
 * { "node", "version", "uptime_seconds", "paused", "healthy", "problems": [sentence],
 *   "attention": [the same, as problem.h makes them],
 *   "modems": [{ "name", "state", "reason", "device", "family", "model", "imei", "iccid",
 *                "number", "operator", "technology", "roaming", "signal_dbm",
 *                "parts_sent", "parts_failed", "parts_received",
 *                "spent": { "minute", "hour", "day", "month" }, "limits": { the same } }],
 *   "databases": [{ "name", "connected", "reason", "listening", "held", "unwritten",
 *                   "nodes": [{ "name", "alive" }], and what database_describe gives }] }
 * A modem's state is a channel_state_name, or "paused", "limited" or "failing".
 */
json_t *gateway_status(struct gateway *gateway);
