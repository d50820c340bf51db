/* What needs an operator's attention: a sentence, and its parts for programs and translations. */
#pragma once

#include "base/json.h"

struct problem {
	const char *code;
	bool mild;          /* a warning, as opposed to an error */
	const char *kind;   /* optional: the kind of section, such as "modem" or "database" */
	const char *name;   /* of that */
	const char *detail; /* optional */
	int64_t count;      /* optional */
};

/* Adds it to a status's "attention", and lends the new entry. */
PRINTF_LIKE(3, 4)
json_t *problem_add(json_t *problems, struct problem problem, const char *format, ...);

/* Sets the status's "problems" to the sentences of its "attention". */
void problems_spell_out(json_t *status);

/*
 * Any part of the service can have its problems in the status, and so in the console, the metrics
 * and trouble events. `describe` calls problem_add for each that it has just now. It runs on any
 * thread, must not wait for I/O, and must not ask for the status.
 */
typedef void problem_describer(void *context, json_t *problems);

/* Call these two while holding no lock that `describe` takes. */
void problem_source_add(problem_describer *describe, void *context);
/* When it returns, `describe` is not running, and will not run again. */
void problem_source_remove(problem_describer *describe, void *context);
/* Asks each source, in the order in which they were added. */
void problem_sources_describe(json_t *problems);
