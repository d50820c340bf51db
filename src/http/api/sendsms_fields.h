/* Kannel's parameters, from a query, a form, X-Kannel- headers or XML. */
#pragma once

#include "http/request.h"

/*
 * Fills the object `fields` under the names that a query has. An empty one is null, and text and
 * udh may hold any bytes. As in Kannel, the first of two counts. False, with Kannel's answer in
 * `why`, for a body of no known kind.
 */
MUST_USE bool sendsms_read_fields(const struct request *request, json_t *fields, struct fault *why);
