/* The named values of a control command: parsing, checking and reading them. */
#pragma once

#include "base/buffer.h"
#include "base/fault.h"

#include <jansson.h>

enum sim_field_kind {
	SIM_FLAG,
	SIM_NUMBER,  /* from `lowest` to `highest` */
	SIM_TEXT,    /* from `lowest` to `highest` bytes */
	SIM_HEX,     /* from `lowest` to `highest` octets */
	SIM_CHOICE,  /* one of `choices` */
	SIM_NUMBERS, /* a list, each from `lowest` to `highest` */
};

/* A table of these ends with a NULL name. */
struct sim_field {
	const char *name;
	enum sim_field_kind kind;
	bool required;
	int64_t lowest;
	int64_t highest;
	const char *const *choices; /* ends with NULL */
	size_t offset;              /* of the member that sim_fields_store fills */
};

/* A line of words or of JSON, as an object with the verb under "do". NULL on failure. */
json_t *sim_fields_parse(const char *line, struct fault *why);

/* Refuses what the table does not allow, and gives each value its proper type. */
MUST_USE bool sim_fields_check(json_t *given, const struct sim_field *table, struct fault *why);

/* These take checked fields. A choice reads as its position. */
int64_t sim_field_number(const json_t *given, const char *name, int64_t absent);
bool sim_field_flag(const json_t *given, const char *name, bool absent);
const char *sim_field_text(const json_t *given, const char *name, const char *absent);
void sim_field_add_octets(const json_t *given, const char *name, struct buffer *octets);

/* Between fields and a struct of bool, int64_t and char[highest + 1] members. */
void sim_fields_store(const json_t *given, const struct sim_field *table, void *target);
json_t *sim_fields_load(const struct sim_field *table, const void *source);
