/* A simulated SMPP centre on a loopback port. docs/simulator.md describes what it does. */
#pragma once

#include "base/buffer.h"
#include "base/fault.h"

struct centre_options {
	int port;                 /* 0 takes a free one */
	const char *air_path;     /* the record of the air is appended here; NULL for none */
	const char *const *setup; /* control commands applied first; NULL-ended, or NULL */
};

struct centre;

/* NULL on failure. It listens when this returns. */
struct centre *centre_start(const struct centre_options *options, struct fault *why);
int centre_port(const struct centre *centre);

/* Applies one control command, from any thread. On success `answer` is given a JSON object. */
MUST_USE bool centre_control(struct centre *centre, const char *command, struct buffer *answer,
                             struct fault *why);

void centre_stop(struct centre *centre);
