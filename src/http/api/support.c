/* What an administrator reads when something is wrong: the two logs, and the support bundle. */
#include "accounts/audit.h"
#include "base/log_history.h"
#include "http/routes.h"
#include "support/bundle.h"

static void add_log_line(void *lines, const struct log_line *line)
{
	json_array_append_new(lines, json_pack("{so ss ss}", "at", json_stamp(line->at), "level",
	                                       log_level_name(line->level), "text", line->text));
}

static void get_log(struct request *request)
{
	json_t *lines = json_array();

	log_history_recall(add_log_line, lines);
	answer(request, 200, json_pack("{so}", "lines", lines));
}

static void get_audit_log(struct request *request)
{
	const char *wanted = "";
	struct fault why;

	if (!take_text(query_of(request), "text", NAME_SIZE, &wanted))
		return;

	json_t *lines = audit_recall(request->api->state_dir, wanted, &why);
	if (lines)
		answer(request, 200, json_pack("{so}", "lines", lines));
	else
		refuse(request, REFUSE_INTERNAL, "%s", why.text);
}

static void get_bundle(struct request *request)
{
	answer(request, 200, bundle_of_running(request->api->gateway));
}

const struct route support_routes[] = {
	{ "GET", API "/log", ROLE_ADMIN, .handle = get_log },
	{ "GET", API "/audit-log", ROLE_ADMIN, get_audit_log, .parameters = "text" },
	{ "GET", API "/support-bundle", ROLE_ADMIN, get_bundle, AUDITED },
	{ 0 },
};
