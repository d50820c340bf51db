/* Control commands. Each is a row: its fields, and what it does to one modem. */
#pragma once

#include "sim/modem.h"

struct sim_order {
	struct sim_modem *modem;
	const json_t *given; /* checked against the command's fields */
	json_t *result;      /* an object to add to */
	struct fault *why;
};

/* A table of these ends with a NULL name. */
struct sim_control {
	const char *name;
	const struct sim_field *fields;
	bool (*apply)(const struct sim_order *order);
};

extern const struct sim_control sim_modem_controls[], sim_traffic_controls[];

#define SIM_FIELD_FLAG(field)                                                                      \
	{                                                                                          \
		.name = (field), .kind = SIM_FLAG                                                  \
	}
#define SIM_FIELD_CHOICE(field, list)                                                              \
	{                                                                                          \
		.name = (field), .kind = SIM_CHOICE, .choices = (list)                             \
	}
#define SIM_FIELD(field, type, low, high)                                                          \
	{                                                                                          \
		.name = (field), .kind = (type), .lowest = (low), .highest = (high)                \
	}
#define SIM_FIELD_NEEDED(field, type, low, high)                                                   \
	{                                                                                          \
		.name = (field), .kind = (type), .required = true, .lowest = (low),                \
		.highest = (high)                                                                  \
	}

/*
 * Applies a command line to the modems that it addresses, and adds their results to `results`
 * unless that is NULL. While `setting_up`, a new setting or quirk holds as if from power-on.
 */
MUST_USE bool sim_control_apply(struct sim_modem *modems, int count, const char *line,
                                bool setting_up, json_t *results, struct fault *why);

bool sim_tell_state(const struct sim_order *order);
