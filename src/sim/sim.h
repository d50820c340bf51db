/* Simulated modems, served by one thread. docs/simulator.md describes what they do. */
#pragma once

#include "base/buffer.h"
#include "base/fault.h"

enum {
	SIM_MAX_MODEMS = 256,
	SIM_DEVICE_SIZE = 512,
	SIM_MAX_COMMAND = 1 << 20 /* bytes in one control command */
};

struct sim_options {
	int modems;
	const char *model;    /* NULL for "generic"; several, with commas between, take turns */
	const char *folder;   /* for the links to the ptys; NULL puts the modems on loopback TCP */
	const char *air_path; /* the record of the air is appended here; NULL for none */
	const char *const
		*setup; /* control commands applied before power-on; NULL-ended, or NULL */
};

struct sim;

/* NULL on failure. The devices exist when it returns. */
struct sim *sim_start(const struct sim_options *options, struct fault *why);

/* What a `device =` setting takes. Modems count from 0. */
void sim_device(struct sim *sim, int modem, char device[static SIM_DEVICE_SIZE]);

/*
 * Applies one control command, from any thread, such as "set send_ms=600". On success `answer`,
 * unless NULL, is given a JSON array with an object for each modem addressed.
 */
MUST_USE bool sim_control(struct sim *sim, const char *command, struct buffer *answer,
                          struct fault *why);

/* Removes the devices and frees `sim`. */
void sim_stop(struct sim *sim);
