#include "http/api/alerts.h"

#include "events/alert_history.h"

#include <limits.h>
#include <string.h>

enum {
	MOST_PARTS = 3,
	MOST_BYTES = MOST_PARTS * SMS_MAX_SEPTETS * 3
};

bool alert_read_options(struct request *request, struct new_message *model)
{
	int64_t priority = request->config->sending.urgent_priority;

	*model = (struct new_message){ .want_report = true, .created_by = created_by_of(request) };
	if (!take_number(query_of(request), "priority", -INT_MAX, INT_MAX, &priority))
		return false;
	model->priority = (int)priority;
	return take_route(query_of(request), &model->route);
}

bool alert_fits(const char *text, const struct sending_config *rules)
{
	struct message_check check;

	return message_check_body(text, rules, &check) && check.plan.parts <= MOST_PARTS;
}

char *alert_cut(const char *text, const struct sending_config *rules)
{
	char start[MOST_BYTES];
	char *cut = text_new(text);

	for (size_t room = sizeof start; !alert_fits(cut, rules) && room; room = room * 19 / 20) {
		text_copy(start, room, text);
		free(cut);
		cut = text_format("%s...", start);
	}
	return cut;
}

void alert_note_outcome(struct request *request, const char *name)
{
	const char *why = request->reply.status / 100 == 4
	                          ? json_text_at(request->reply.json, "error")
	                          : NULL;

	if (why)
		log_warning("the alerts from %s are refused: %s", request->address, why);
	alert_history_note(request->api->alerts, request->database->name, name, why);
}
