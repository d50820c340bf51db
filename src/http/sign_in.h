/* Signing in with a password, and the browser sessions that follow. They end with the process. */
#pragma once

#include "accounts/accounts.h"

struct sign_ins;

/* `account_cache` must outlive it. */
struct sign_ins *sign_ins_new(struct account_cache *account_cache, const char *state_dir);
void sign_ins_free(struct sign_ins *sign_ins);

/* Each node has its own, because a browser sends a host's cookies to all of its ports. */
const char *sign_ins_cookie_name(const struct sign_ins *sign_ins);

struct ticket {
	char cookie[ACCOUNT_SECRET_SIZE];
	char csrf[ACCOUNT_SECRET_SIZE];
	const char *ended; /* why the cookie has no session: "restart", "changed" or "timeout" */
};

struct sign_in {
	const char *name;
	const char *password;
	const char *address;
	msec lifetime;
	/* Out: */
	struct account user; /* `{ 0 }` if it failed */
	struct ticket ticket;
	msec wait; /* above 0, the password was not looked at */
};

/* Checks a user's password. Failures make later attempts wait. */
void sign_in_confirm(struct sign_ins *sign_ins, struct sign_in *attempt);
/* Checks a token's name and secret, and suits every request. False if it cannot tell. */
MUST_USE bool sign_in_token_quickly(struct sign_ins *sign_ins, struct sign_in *attempt);
/* For then: as sign_in_confirm. */
void sign_in_token_slowly(struct sign_ins *sign_ins, struct sign_in *attempt);
/* Opens a session for `attempt->user`, who has been checked already. */
void sign_in_open(struct sign_ins *sign_ins, struct sign_in *attempt);

/* The session's user as the accounts now have them; `{ 0 }` if with another password or role. */
struct account sign_in_resume(struct sign_ins *sign_ins, const char *cookie, struct ticket *ticket);
void sign_out(struct sign_ins *sign_ins, const char *cookie);
