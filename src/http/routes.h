/* What the service answers over HTTP: one table of routes, whose handlers take and give JSON. */
#pragma once

#include "scheduler/gateway.h"

/* Each may do all that those before it may. */
enum role {
	ROLE_ANYONE,
	ROLE_WATCHER,
	ROLE_ADMINISTRATOR
};

struct request {
	struct gateway *gateway;
	char name[NAME_SIZE]; /* what stood for the * in the route's path */
	json_t *body;         /* an object; NULL if none came */
};

struct reply {
	unsigned status;
	json_t *body; /* the receiver releases it */
};

struct route {
	const char *method;
	const char *path; /* a * stands for one segment */
	enum role role;
	struct reply (*handle)(const struct request *request); /* on any thread; it may wait */
};

/* NULL if there is none; `*path_known` then says whether only the method was wrong. */
const struct route *route_find(const char *method, const char *path, struct request *request,
                               bool *path_known);

/* { "error": sentence } */
struct reply reply_error(unsigned status, const char *sentence);
