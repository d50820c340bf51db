/* When a modem that does not work needs a recovery step, and which. No I/O, and no clock. */
#pragma once

#include "config/config.h"
#include "sms/number.h"

enum recovery_step {
	RECOVERY_NONE,
	RECOVERY_INITIALISE,
	RECOVERY_RADIO_CYCLE,
	RECOVERY_RESET
};

enum {
	HEALTH_MAX_FAILURES = 3
};

/* Start from `{ 0 }`. */
struct health {
	enum recovery_step last; /* since the modem last worked */
	int64_t failed_for[HEALTH_MAX_FAILURES];
	unsigned failures;
	msec failed_at;
	msec trouble_since; /* 0 if there is none */
	unsigned trouble_rounds;
	msec reset_at;
	msec ignore_until; /* every step was tried, so the modem is probably not the cause */
};

void health_part_accepted(struct health *health);
/*
 * `recipient` is NULL if the failure cannot be the recipient's. Otherwise each recipient counts
 * once a minute: one dead phone in a campaign does not look like a dead modem, and yet a modem that
 * only ever writes to one phone is still recovered. Once such failures have led to every recovery
 * step, they are ignored for a while, or a list of barred numbers would keep the modem restarting.
 */
enum recovery_step health_part_failed(struct health *health, const struct sms_number *recipient,
                                      const struct modem_config *config, msec now);

/* Call at each sign of lasting trouble. `mildest` is the first step that could help. */
enum recovery_step health_trouble(struct health *health, enum recovery_step mildest,
                                  const struct modem_config *config, msec now);
void health_trouble_over(struct health *health);

/* The device has gone, so what went wrong before says nothing about the one that comes back. */
void health_device_gone(struct health *health);
