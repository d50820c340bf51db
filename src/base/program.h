/* Runs another program, without a shell, and waits for it. */
#pragma once

#include "base/fault.h"
#include "base/wait.h"

#include <jansson.h>

struct program {
	const json_t *arguments; /* strings; the first is the program, a path or a name in PATH */
	json_t *variables;       /* an object of strings */
	msec timeout;
	struct waker *stop; /* once this is woken, the program has `stop_timeout` left at most */
	msec stop_timeout;
};

enum program_end {
	PROGRAM_EXITED,
	PROGRAM_NOT_STARTED,
	PROGRAM_UNFIT, /* it can never be started with these arguments and variables */
	PROGRAM_CRASHED,
	PROGRAM_TIMED_OUT,
	PROGRAM_STOPPED
};

struct program_result {
	int64_t code;         /* its exit status, or the signal that ended it */
	struct fault why;     /* it was not started */
	char errors_end[512]; /* the last that it wrote to standard error */
};

/*
 * Besides `variables` it gets only the few that any program needs, and it inherits no open file.
 * When its time is up, it is ended together with all that it started.
 */
enum program_end program_run(const struct program *program, struct program_result *result);

/* Whether this user could start it, as far as can be told without running it. */
MUST_USE bool program_check(const char *name, struct fault *why);

/* For the two implementations. */
void program_keep_errors(struct program_result *result, const char *bytes, size_t length);
