#pragma once

#include "base/memory.h"
#include "config/sections/sender_list.h"
#include "config/values.h"

/* An address passes if `only` has it, or neither of those is set, and `except` has it not. */
struct address_filter {
	struct sender_list only;
	struct sender_list only_file;
	struct sender_list except;
	struct sender_list except_file;
};

struct rule_pattern {
	char *text;
	struct pattern *compiled;
};

struct rule_config {
	char *name;

	struct address_filter senders;
	struct address_filter centres;
	struct text_list keywords;
	struct text_list folded_keywords; /* no setting: each through keyword_fold */
	struct rule_pattern pattern;
	struct text_list modems;
	char *database; /* NULL for all */

	char *reply; /* a template, as are `text` and `subject` */
	struct text_list forward;
	struct text_list email;
	char *text;
	char *subject;
	char *route;
	struct text_list webhook;
	struct text_list hook;
	bool drop;
	bool last;

	int reply_limit;
	int forward_limit;
};

/* A text as keywords are compared: without letter case, and in NFKC. Release with free(). */
NEVER_NULL char *keyword_fold(const char *text);

struct config;

bool rules_call_webhook(const struct config *config, const char *name);
bool rules_call_hook(const struct config *config, const char *name);
