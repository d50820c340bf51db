/* What an administrator does with one modem. */
#include "gateway/credit.h"
#include "gateway/status.h"
#include "http/routes.h"
#include "modem/at_trace.h"

static void post_pause(struct request *request)
{
	struct fault why;

	answer_outcome(request, gateway_pause(request->api->gateway, request->name, true, &why),
	               &why);
}

static void post_resume(struct request *request)
{
	struct fault why;

	answer_outcome(request, gateway_pause(request->api->gateway, request->name, false, &why),
	               &why);
}

/* A reset is a command to the modem, so its port must be open. */
static bool can_be_reset(struct request *request, struct fault *why)
{
	json_t *status = gateway_status(request->api->gateway);
	const json_t *modems = json_object_get(status, "modems");
	bool can = true;

	for (size_t i = 0; i < json_array_size(modems); i++) {
		const json_t *modem = json_array_get(modems, i);

		if (!text_alike(json_text_at(modem, "name"), request->name))
			continue;
		/* A link that is absent tries its first host at once. */
		if (!text_equal(json_text_at(modem, "kind"), "smpp") &&
		    text_equal(json_text_at(modem, "state"), "absent"))
			can = fault_set(why, "the modem cannot be reset, because it is absent: %s",
			                json_text_at(modem, "reason"));
	}
	json_decref(status);
	return can;
}

static void post_reset(struct request *request)
{
	struct fault why;

	answer_outcome(request,
	               can_be_reset(request, &why) &&
	                       gateway_reset(request->api->gateway, request->name, &why),
	               &why);
}

static json_t *describe_reply(const struct ussd_reply *reply)
{
	json_t *body = json_pack("{so}", "reply",
	                         json_content(buffer_text(&reply->text), reply->text.length));

	if (reply->menu)
		json_object_set_new(body, "menu", json_true());
	if (reply->garbled)
		json_object_set_new(body, "garbled", json_true());
	return body;
}

static void post_ussd(struct request *request)
{
	struct ussd_reply reply = { 0 };
	const char *code = NULL;
	struct fault why;

	if (!fields_only(body_of(request), "code") ||
	    !take_required_text(body_of(request), "code", 1000, &code))
		return;
	if (gateway_ussd(request->api->gateway, request->name, code, &reply, &why))
		answer(request, 200, describe_reply(&reply));
	else
		answer_outcome(request, false, &why);
	buffer_free(&reply.text);
}

static void delete_ussd(struct request *request)
{
	struct ussd_reply reply = { .action = USSD_END };
	struct fault why;

	answer_outcome(request,
	               gateway_ussd(request->api->gateway, request->name, "", &reply, &why), &why);
}

static void post_credit(struct request *request)
{
	struct credit_check check;
	struct fault why;

	if (!gateway_check_credit(request->api->gateway, request->name, &check, &why)) {
		answer_outcome(request, false, &why);
		return;
	}
	answer(request, 200,
	       json_pack("{so so}", "reply",
	                 json_content(buffer_text(&check.reply), check.reply.length), "amount",
	                 check.outcome == CREDIT_READ ? json_real(check.amount) : json_null()));
	buffer_free(&check.reply);
}

static void post_free_store(struct request *request)
{
	bool unreadable = false;
	int deleted = 0;
	struct fault why;

	if (!fields_only(body_of(request), "unreadable") ||
	    !take_switch(body_of(request), "unreadable", &unreadable))
		return;
	if (gateway_free_store(request->api->gateway, request->name, unreadable, &deleted, &why))
		answer(request, 200, json_pack("{si}", "deleted", deleted));
	else
		answer_outcome(request, false, &why);
}

static void add_line(void *lines, msec at, bool sent, const char *text)
{
	json_array_append_new(lines, json_pack("{so sb so}", "at", json_stamp(at), "sent", sent,
	                                       "text", json_text("%s", text)));
}

static void get_dialogue(struct request *request)
{
	const struct modem_config *modem = config_modem(request->config, request->name);

	if (!modem) {
		refuse(request, REFUSE_NOT_FOUND, "there is no modem named '%s'", request->name);
		return;
	}

	json_t *lines = json_array();
	at_trace_recall(modem->name, add_line, lines);
	answer(request, 200, json_pack("{so}", "lines", lines));
}

const struct route modem_routes[] = {
	{ "POST", API "/modems/*/pause", ROLE_ADMIN, post_pause, AUDITED },
	{ "POST", API "/modems/*/resume", ROLE_ADMIN, post_resume, AUDITED },
	{ "POST", API "/modems/*/reset", ROLE_ADMIN, post_reset, AUDITED },
	{ "POST", API "/modems/*/ussd", ROLE_ADMIN, post_ussd, AUDITED },
	{ "DELETE", API "/modems/*/ussd", ROLE_ADMIN, .handle = delete_ussd },
	{ "POST", API "/modems/*/credit", ROLE_ADMIN, post_credit, AUDITED },
	{ "POST", API "/modems/*/free-store", ROLE_ADMIN, post_free_store, AUDITED },
	{ "GET", API "/modems/*/dialogue", ROLE_ADMIN, .handle = get_dialogue },
	{ 0 },
};
