/* The AT dialogues as strangers may see them: known names, short numbers and keywords. */
#pragma once

#include "support/safe_text.h"

#include <jansson.h>

/* { alias: [line] }, of each modem and each port that was searched. */
json_t *safe_dialogues(const struct safe_text *safe);

/* Start from `{ 0 }`, and give it one dialogue's lines in order. */
struct dialogue_filter {
	char command[16]; /* the name of the latest one */
};

/* `line` is as at_trace_recall gives it. */
void safe_dialogue_add(struct dialogue_filter *filter, bool sent, const char *line,
                       struct buffer *shown);
