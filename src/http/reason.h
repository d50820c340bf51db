#pragma once

#include "http/request.h"

/* Adds to a refusal the word by which the console explains it. Always false. */
static inline bool give_reason(struct request *request, const char *reason)
{
	json_object_set_new(request->reply.json, "reason", json_string(reason));
	return false;
}
