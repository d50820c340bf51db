/* Signing in to the console, and out. */
#include "http/api/session.h"

#include "accounts/audit.h"
#include "http/api/accounts.h"
#include "http/reason.h"
#include "http/routes.h"

#include <stdio.h>

/* A cookie outlives its session, so that the sign-in page can say why it is shown. */
static const msec COOKIE_GRACE = HOUR;

static void get_session(struct request *request)
{
	const struct account *caller = &request->caller;

	answer(request, 200,
	       json_pack("{ss ss so so}", "name", caller->name, "role", role_name(caller->role),
	                 "database", json_word(caller->database), "csrf_token",
	                 json_word(request->ticket.csrf)));
}

static void set_cookie(struct request *request, const char *cookie, msec lifetime)
{
	request->reply.header = "Set-Cookie";
	snprintf(request->reply.value, sizeof request->reply.value,
	         "%s=%s; Path=/; Max-Age=%lld; HttpOnly; SameSite=Strict%s",
	         sign_ins_cookie_name(request->api->sign_ins), cookie,
	         (long long)(lifetime / SECOND), request->secure ? "; Secure" : "");
}

void answer_new_session(struct request *request, const struct account *user)
{
	struct sign_in session = { .user = *user,
		                   .lifetime = request->config->http.session_timeout };

	sign_in_open(request->api->sign_ins, &session);
	request->caller = session.user;
	request->ticket = session.ticket;
	get_session(request);
	set_cookie(request, session.ticket.cookie, session.lifetime + COOKIE_GRACE);
}

/* Refuses the request only if the password was not looked at. */
static bool confirm(struct request *request, struct sign_in *attempt)
{
	sign_in_confirm(request->api->sign_ins, attempt);
	if (attempt->wait) {
		refuse(request, REFUSE_THROTTLED, "too many attempts; try again later");
		advise_retry(request, attempt->wait);
	} else if (!attempt->user.role) {
		/* The name is not logged, as it may be a password typed in the wrong box. Nor is
		 * this audited, as anyone could then fill the audit log. */
		log_warning("http: a sign-in from %s failed", request->address);
	}
	return attempt->user.role;
}

static void post_session(struct request *request)
{
	char name[PASSWORD_LONGEST];
	const char *typed = NULL;
	struct sign_in attempt = { .name = name, .address = request->address };
	struct fields body = body_of(request);

	if (!fields_only(body, "name password") ||
	    !take_required_text(body, "name", PASSWORD_LONGEST, &typed) ||
	    !take_required_text(body, "password", PASSWORD_LONGEST, &attempt.password))
		return;
	copy_trimmed(name, sizeof name, typed);
	if (!confirm(request, &attempt)) {
		refuse(request, REFUSE_BAD_SIGN_IN, "the name or the password is wrong");
		return;
	}
	audit(request->api->state_dir, "user %s from %s: signed in", name, request->address);
	answer_new_session(request, &attempt.user);
}

/* The new hash ends all of the user's sessions, so this browser gets a new one. */
static void post_password(struct request *request)
{
	struct sign_in attempt = { .name = request->caller.name, .address = request->address };
	struct fields body = body_of(request);

	if (!fields_only(body, "password new_password") ||
	    !take_required_text(body, "password", PASSWORD_LONGEST, &attempt.password))
		return;
	if (request->caller.kind != ACCOUNT_USER) {
		refuse(request, REFUSE_CONFLICT, "a token has no password");
	} else if (!confirm(request, &attempt)) {
		if (!attempt.wait && !refuse_field(body, "password", "it is wrong"))
			give_reason(request, "wrong_password");
	} else if (take_new_password(request, "new_password", &attempt.user) &&
	           change_account(request, ACCOUNTS_ANY, ACCOUNT_NEW_SECRET, &attempt.user)) {
		sign_out(request->api->sign_ins, request->ticket.cookie);
		answer_new_session(request, &attempt.user);
	}
}

/* For the sign-in page. */
static void get_sign_in(struct request *request)
{
	answer(request, 200,
	       json_pack("{sb sb so}", "signed_in", request->caller.role != ROLE_ANYONE,
	                 "needs_setup", !account_cache_has_admin(request->api->account_cache),
	                 "ended", json_word(request->ticket.ended)));
}

static void delete_session(struct request *request)
{
	sign_out(request->api->sign_ins, request->ticket.cookie);
	answer(request, 200, json_object());
	set_cookie(request, "", 0);
}

const struct route session_routes[] = {
	{ "POST", API "/session", ROLE_ANYONE, .handle = post_session },
	{ "GET", API "/session", ROLE_WATCHER, .handle = get_session },
	{ "DELETE", API "/session", ROLE_WATCHER, .handle = delete_session },
	{ "POST", API "/session/password", ROLE_WATCHER, post_password, AUDITED },
	{ "GET", API "/sign-in", ROLE_ANYONE, .handle = get_sign_in },
	{ 0 },
};
