/* Authentication and authorization, from a request's headers alone. */
#pragma once

#include "http/routes.h"

/* An absent one is "". */
struct headers {
	const char *method;
	const char *path;
	const char *host;
	const char *origin;
	const char *fetch_site;
	const char *authorization;
	const char *cookie; /* the session's */
	const char *csrf_token;
	const char *content_type;
};

/*
 * Fills in the request's caller and database. `route` and `path_known` are route_find's. False once
 * it is refused. With a `control_token`, this is the private port, which takes nothing else.
 */
MUST_USE bool admit(struct request *request, const struct headers *headers,
                    const struct route *route, bool path_known, const char *control_token);

/* These two steps are for a public route, which has its own way to name the caller. */

/* Sets the caller if `attempt` has a token's name and secret. */
void admit_by_name(struct request *request, struct sign_in *attempt);
MUST_USE bool admit_to_database(struct request *request);
