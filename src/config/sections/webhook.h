#pragma once

#include "config/values.h"

enum webhook_method {
	WEBHOOK_POST,
	WEBHOOK_PUT,
	WEBHOOK_PATCH,
	WEBHOOK_GET
};

struct webhook_config {
	char *name;
	char *url; /* a template */
	char *secret;
	struct text_list events; /* empty for the usual ones */
	char *database;          /* NULL for all */
	char *ca_file;
	msec timeout;
	int method;              /* enum webhook_method */
	struct text_list header; /* "Name: template" */
	char *body;              /* a template; NULL for the events as JSON */
	char *content_type;
};

extern const char *const webhook_methods[];

/* Whether it makes a request of its own shape for each event. */
bool webhook_has_template(const struct webhook_config *webhook);
