/*
 * The one-time link that makes the first administrator. Only the running service knows its secret,
 * and gives it out only for a port that it holds itself.
 */
#pragma once

#include "accounts/accounts.h"
#include "base/memory.h"

#define SETUP_LINK_LIFE HOUR

struct setup_link;

struct setup_link *setup_link_new(void);
void setup_link_free(struct setup_link *link);

/* Where the console is served, or why it is not. */
void setup_link_set_console(struct setup_link *link, const char *url);
void setup_link_set_failure(struct setup_link *link, const struct fault *why);

/* The console's address, which ends in a slash; NULL if it is not served. */
const char *setup_link_console(struct setup_link *link, struct fault *why);

/* Ends the link before. Release with free(). */
NEVER_NULL char *setup_link_renew(struct setup_link *link);
bool setup_link_accepts(struct setup_link *link, const char *secret);
void setup_link_end(struct setup_link *link);
