/* The first run: the one-time link, the first administrator, and an INSERT to copy. */
#include "accounts/audit.h"
#include "base/text.h"
#include "http/api/accounts.h"
#include "http/api/session.h"
#include "http/reason.h"
#include "http/routes.h"
#include "http/setup_link.h"
#include "store/example.h"

#include <string.h>

static void post_setup_link(struct request *request)
{
	struct setup_link *link = request->api->setup_link;
	struct fault why;
	const char *console = setup_link_console(link, &why);

	if (!console) {
		refuse(request, REFUSE_CONFLICT, "%s", why.text);
	} else if (account_cache_has_admin(request->api->account_cache)) {
		answer(request, 200, json_pack("{ss sn}", "url", console, "expires_at"));
	} else {
		char *url = setup_link_renew(link);

		answer(request, 200,
		       json_pack("{ss so}", "url", url, "expires_at",
		                 json_stamp(clock_wall() + SETUP_LINK_LIFE)));
		free(url);
	}
}

static bool check_link(struct request *request)
{
	const char *secret = NULL;

	if (!take_required_text(body_of(request), "secret", PASSWORD_LONGEST, &secret))
		return false;
	if (account_cache_has_admin(request->api->account_cache)) {
		setup_link_end(request->api->setup_link);
		refuse(request, REFUSE_CONFLICT, "there is an administrator already");
		return give_reason(request, "set_up_already");
	}
	if (setup_link_accepts(request->api->setup_link, secret))
		return true;
	refuse(request, REFUSE_FORBIDDEN,
	       "this link is not valid any more; 'smsbridge setup' gives a new one");
	return give_reason(request, "bad_link");
}

/* Of two requests at once, the lock on the accounts lets only one find no administrator. */
static void post_setup(struct request *request)
{
	struct account user = { ACCOUNT_USER, .role = ROLE_ADMIN };

	if (!fields_only(body_of(request), "secret name password") || !check_link(request) ||
	    !take_account_name(request, &user) || !take_new_password(request, "password", &user) ||
	    !change_account(request, ACCOUNTS_HAVE_NO_ADMIN, ACCOUNT_ADD, &user))
		return;
	setup_link_end(request->api->setup_link);
	audit(request->api->state_dir, "user %s from %s: became admin with the setup link",
	      user.name, request->address);
	answer_new_session(request, &user);
}

static void get_insert_example(struct request *request)
{
	struct shared_session shared;

	if (!request_borrow(request, &shared))
		return;

	char *sql = example_insert(request->database, shared.session.dialect);
	answer(request, 200, json_pack("{so}", "sql", json_content(sql, strlen(sql))));
	free(sql);
	request_return(request, &shared, true);
}

const struct route setup_routes[] = {
	{ "POST", API "/setup-link", ROLE_ADMIN, post_setup_link, AUDITED },
	{ "POST", API "/setup", ROLE_ANYONE, .handle = post_setup },
	{ "GET", API "/insert-example", ROLE_SENDER, get_insert_example, DATABASE },
	{ 0 },
};
