/* The options by which a command reaches a service through its API: --url, --token-file, --ca-file.
 */
#pragma once

#include "cli/command.h"
#include "http/client.h"

#define REMOTE_USUAL_URL "http://127.0.0.1:8160"

/*
 * From --token-file, else $SMSBRIDGE_TOKEN; "" for none, and NULL on failure. Release with free().
 * No option takes the token itself, because other users can read a command line.
 */
char *remote_token(const struct invocation *call, struct fault *why);
/* False, once reported, is wrong usage. Without a token, `api->token` is NULL. */
MUST_USE bool remote_place(const struct invocation *call, const char *token, struct api_place *api);
