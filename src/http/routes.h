/*
 * What the service answers over HTTP. Each file in api/ ends with a table of its routes, closed by
 * `{ 0 }`, and routes.c lists those tables. docs/openapi.json describes the same routes.
 */
#pragma once

#include "http/body.h"

enum {
	USUAL_BODY = 256 << 10,
	LARGE_BODY = 16 << 20,
	SPARE = 1000, /* values above a limit, so that the handler can give a more exact error */
	MOST_MESSAGES = 50000, /* in one request */
	MOST_CHANGED = 10000
};

/* Leaves a reply in the request. It has a thread of its own, and may wait, unless `quick`. */
typedef void route_handler(struct request *request);

struct route {
	const char *method;
	const char *path; /* a * stands for one segment, and ** for one or more */
	enum role role;
	route_handler *handle;
	const char *parameters; /* those that its query may have, with spaces between */
	bool audited;
	bool public;                   /* skips all checks of the caller, also of the host name */
	bool quick;                    /* it asks request_may_wait before it waits */
	const struct body_rules *body; /* optional */
	enum body_format format;
};

/* For the tables of routes. */
#define API "/api/v1"
#define DATABASE .parameters = "database"
#define DATABASE_AND(filters) .parameters = "database " filters
#define PAGED(filters) .parameters = "database after limit " filters
#define AUDITED .audited = true

const struct body_rules *route_body_rules(const struct route *route);

/* NULL if there is none; `*path_known` then says whether only the method was wrong. */
const struct route *route_find(const char *method, const char *path, struct request *request,
                               bool *path_known);
