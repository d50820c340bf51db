/*
 * An event can come again after a crash, and an application may have removed its file by then. So
 * each file is first written as a hidden draft. Then the journal notes its plan, and only then does
 * it get its name. An event that has a plan and no draft is done.
 *
 * A plan is { "kind", "name", and for an outgoing file "taken" and "message_id" }. Names are hex,
 * as they need not be UTF-8.
 */
#include "spool/results.h"

#include "journal/journal.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum result_kind {
	RESULT_SENT,
	RESULT_FAILED,
	RESULT_RECEIVED,
	RESULT_REPORT,
	RESULT_KINDS
};

/* As smstools3's eventhandler is told them. */
static const char *const kind_names[] = { "SENT", "FAILED", "RECEIVED", "REPORT" };

enum {
	PLANS_KEPT = 2 * SPOOL_EVENT_BATCH,
	NOTE_SIZE = 1 << 16,
	MOST_SERIALS = 100000
};

struct writing {
	const struct spool *spool;
	struct directory *folders[RESULT_KINDS]; /* opened when needed */
	char *note;
	json_t *plans; /* by event, the oldest first */
	json_t *names; /* that this batch is going to give */
	bool has_new_plans;
};

struct draft_name {
	char text[32];
};

static struct draft_name draft_of(const struct writing *writing, const json_t *event)
{
	char *key = text_format("%s %s", writing->spool->settings->name, event_text(event, "id"));
	struct draft_name name;

	snprintf(name.text, sizeof name.text, ".smsbridge-%016" PRIx64,
	         text_hash(key, strlen(key)));
	free(key);
	return name;
}

static bool is_outcome(enum result_kind kind)
{
	return kind == RESULT_SENT || kind == RESULT_FAILED;
}

static bool keeps_no_file(const struct writing *writing, enum result_kind kind)
{
	return kind == RESULT_SENT && !writing->spool->settings->sent;
}

static struct directory *folder_for(struct writing *writing, enum result_kind kind,
                                    struct fault *why)
{
	const struct spool_config *settings = writing->spool->settings;
	const char *paths[] = { settings->sent, NULL, settings->incoming, settings->reports };

	if (!writing->folders[kind])
		writing->folders[kind] = paths[kind] ? directory_open(paths[kind], why)
		                                     : spool_open_failed(writing->spool, why);
	return writing->folders[kind];
}

static void set_name(json_t *plan, const char *name)
{
	struct buffer hex = { 0 };

	buffer_add_hex(&hex, name, strlen(name));
	json_object_set_new(plan, "name", json_string(buffer_text(&hex)));
	buffer_free(&hex);
}

/* Lends the plan; NULL on failure. */
static json_t *write_draft(struct writing *writing, const json_t *event, enum result_kind kind,
                           const char *name, const struct buffer *content, struct fault *why)
{
	const char *id = event_text(json_object_get(event, "message"), "client_ref");
	bool is_private = is_outcome(kind) && taken_is_private(writing->spool->taken, id);

	if (!keeps_no_file(writing, kind) &&
	    (!folder_for(writing, kind, why) ||
	     !directory_write(writing->folders[kind], draft_of(writing, event).text, content,
	                      is_private, why)))
		return NULL;

	json_t *plan = json_pack("{si}", "kind", kind);
	set_name(plan, name);
	json_object_set_new(writing->plans, event_text(event, "id"), plan);
	writing->has_new_plans = true;
	return plan;
}

static struct fault reason_of(const json_t *message)
{
	const char *status = event_text(message, "status");
	const char *error = event_text(message, "error_text");
	struct fault reason;

	if (text_equal(status, "unknown"))
		fault_format(&reason, "it may have been sent: %s", error);
	else
		fault_format(&reason, "%s", *error ? error : status);
	return reason;
}

static bool is_planned(const struct writing *writing, const char *id)
{
	const char *event = NULL;
	const json_t *plan = NULL;

	json_object_foreach (writing->plans, event, plan)
		if (text_equal(json_text_at(plan, "taken"), id))
			return true;
	return false;
}

static bool plan_outcome(struct writing *writing, const json_t *event, const json_t *message,
                         const char *name, const struct buffer *content, struct fault *why)
{
	const struct spool *spool = writing->spool;
	bool sent = names_include("sent delivered undelivered", event_text(message, "status"));
	struct fault reason = reason_of(message);
	struct buffer result = { 0 };

	if (spool->format->add_outcome) {
		spool->format->add_outcome(spool->settings, content, message,
		                           sent ? NULL : reason.text, &result);
		content = &result;
	} else if (!sent &&
	           (!folder_for(writing, RESULT_FAILED, why) ||
	            !spool_write_reason(writing->folders[RESULT_FAILED], name, reason.text, why))) {
		return false;
	}

	json_t *plan =
		write_draft(writing, event, sent ? RESULT_SENT : RESULT_FAILED, name, content, why);
	buffer_free(&result);
	if (!plan)
		return false;
	json_object_set(plan, "taken", json_object_get(message, "client_ref"));

	struct row_key id = event_message_id(message);
	if (sent && id.text[0])
		json_object_set_new(plan, "message_id", json_word(id.text));
	if (!sent)
		log_warning("spool %s: the file of %s failed: %s", spool->settings->name,
		            event_text(message, "client_ref"), reason.text);
	return true;
}

/* NULL on failure. */
static char *find_free_name(struct writing *writing, const json_t *message, enum result_kind kind,
                            struct fault *why)
{
	struct file_stamp stamp;

	for (unsigned serial = 0; serial < MOST_SERIALS; serial++) {
		char *name = writing->spool->format->name_incoming(message, kind == RESULT_REPORT,
		                                                   serial);

		if (!json_object_get(writing->names, name) &&
		    directory_examine(writing->folders[kind], name, &stamp, why) == ENTRY_NONE) {
			json_object_set_new_nocheck(writing->names, name, json_true());
			return name;
		}
		free(name);
	}
	fault_prefix(why, "no name is free in %s", directory_path(writing->folders[kind]));
	return NULL;
}

static bool plan_incoming(struct writing *writing, const json_t *event, const json_t *message,
                          enum result_kind kind, struct fault *why)
{
	const struct spool_format *format = writing->spool->format;
	char *name =
		folder_for(writing, kind, why) ? find_free_name(writing, message, kind, why) : NULL;
	struct buffer content = { 0 };

	(kind == RESULT_REPORT ? format->write_report : format->write_received)(
		writing->spool->settings, message, &content);

	bool planned = name && write_draft(writing, event, kind, name, &content, why);
	buffer_free(&content);
	free(name);
	return planned;
}

/* After a spool is renamed, its earlier messages still have the old name. */
static bool takes_report(const struct spool *spool, const char *created_by)
{
	const struct spool_config *heir = NULL;

	if (!spool->settings->reports || !text_starts_with(created_by, SPOOL_CREATOR))
		return false;
	for (size_t i = 0; i < spool->config->spool_count; i++) {
		const struct spool_config *each = &spool->config->spools[i];

		if (text_alike(each->name, created_by + strlen(SPOOL_CREATOR)))
			return each == spool->settings;
		if (!heir && each->outgoing && each->reports &&
		    (!each->database || text_alike(each->database, spool->database->name)))
			heir = each;
	}
	return heir == spool->settings;
}

static bool plan_status(struct writing *writing, const json_t *event, const json_t *message,
                        struct fault *why)
{
	const struct spool *spool = writing->spool;
	const char *id = event_text(message, "client_ref");

	if (names_include("delivered undelivered", event_text(message, "status")) &&
	    json_object_get(event, "detail"))
		return !takes_report(spool,
		                     event_text(json_object_get(event, "detail"), "created_by")) ||
		       plan_incoming(writing, event, message, RESULT_REPORT, why);

	char *name = is_planned(writing, id) ? NULL : taken_name(spool->taken, id);
	struct buffer content = { 0 };
	bool planned = !name || (taken_read(spool->taken, id, &content, why) &&
	                         plan_outcome(writing, event, message, name, &content, why));

	buffer_free(&content);
	free(name);
	return planned;
}

static bool hears_modem(const struct spool *spool, const char *modem)
{
	const struct text_list *routes = &spool->settings->modems;

	return !routes->count || config_routes_have(spool->config, routes, modem);
}

static bool plan(struct writing *writing, const json_t *event, struct fault *why)
{
	json_t *message = spool_event_message(event);
	bool planned = true;

	if (text_equal(event_text(event, "type"), "status"))
		planned = plan_status(writing, event, message, why);
	else if (writing->spool->settings->incoming &&
	         hears_modem(writing->spool, event_text(message, "modem")))
		planned = plan_incoming(writing, event, message, RESULT_RECEIVED, why);
	json_decref(message);
	return planned;
}

static bool sync_folders(struct writing *writing, struct fault *why)
{
	for (size_t i = 0; i < RESULT_KINDS; i++)
		if (writing->folders[i] && !directory_sync(writing->folders[i], why))
			return false;
	return true;
}

static bool recall_plans(struct writing *writing, struct fault *why)
{
	char *text = memory_new(NOTE_SIZE, 1);
	bool recalled = journal_recall(gateway_journal(writing->spool->gateway), writing->note,
	                               text, NOTE_SIZE);

	writing->plans = json_loads(text, 0, NULL);
	if (!writing->plans)
		writing->plans = json_object();
	free(text);
	return recalled || fault_set(why, "the journal cannot be read");
}

static bool remember_plans(struct writing *writing, struct fault *why)
{
	while (json_object_size(writing->plans) > PLANS_KEPT)
		json_object_del(writing->plans,
		                json_object_iter_key(json_object_iter(writing->plans)));

	char *text = json_dumps(writing->plans, JSON_COMPACT);
	bool remembered =
		journal_remember(gateway_journal(writing->spool->gateway), writing->note, text);

	free(text);
	return remembered || fault_set(why, "the journal cannot be written");
}

/* An outgoing file replaces an older one of its name, as with the other gateways. */
static bool give_name(struct writing *writing, const json_t *event, enum result_kind kind,
                      struct buffer *name, struct fault *why)
{
	struct directory *folder = folder_for(writing, kind, why);
	struct draft_name draft = draft_of(writing, event);

	while (folder) {
		enum move_outcome moved = directory_move(folder, draft.text, folder,
		                                         buffer_text(name), is_outcome(kind), why);

		if (moved != MOVE_NAME_IN_USE)
			return moved != MOVE_FAILED;

		json_t *message = spool_event_message(event);
		char *other = find_free_name(writing, message, kind, why);

		json_decref(message);
		if (!other)
			break;
		buffer_clear(name);
		buffer_add_text(name, other);
		free(other);
	}
	return false;
}

static void set_arguments(const struct writing *writing, json_t *event, const json_t *plan,
                          const char *name)
{
	int kind = event_number(plan, "kind");
	const struct directory *folder = writing->folders[kind];
	char *path = text_format(
		"%s/%s", folder ? directory_path(folder) : writing->spool->settings->outgoing,
		name);

	json_object_set_new(event, "arguments",
	                    writing->spool->settings->format == SPOOL_GAMMU
	                            ? json_pack("[o]", json_content(name, strlen(name)))
	                            : json_pack("[s o O*]", kind_names[kind],
	                                        json_content(path, strlen(path)),
	                                        json_object_get(plan, "message_id")));
	free(path);
}

static bool carry_out(struct writing *writing, json_t *event, const json_t *plan, struct fault *why)
{
	enum result_kind kind = (enum result_kind)event_number(plan, "kind");
	struct buffer name = { 0 };
	bool done = (spool_add_hex(event_text(plan, "name"), &name) ||
	             fault_set(why, "the journal is damaged")) &&
	            (keeps_no_file(writing, kind) || give_name(writing, event, kind, &name, why)) &&
	            taken_delete(writing->spool->taken, event_text(plan, "taken"), why);

	if (done)
		set_arguments(writing, event, plan, buffer_text(&name));
	buffer_free(&name);
	return done;
}

/* Statuses of the journal and other events are two queues, and each can be repeated. */
static char *note_for(const struct spool *spool, const json_t *event)
{
	bool is_change =
		text_equal(event_text(event, "type"), "status") && json_object_get(event, "detail");

	return text_format("spool %s %s", is_change ? "statuses" : "notices",
	                   spool->settings->name);
}

bool results_write(const struct spool *spool, json_t *events, struct fault *why)
{
	struct writing writing = { spool, .note = note_for(spool, json_array_get(events, 0)),
		                   .names = json_object() };
	bool done = recall_plans(&writing, why);

	for (size_t i = 0; done && i < json_array_size(events); i++) {
		const json_t *event = json_array_get(events, i);

		done = json_object_get(writing.plans, event_text(event, "id")) ||
		       plan(&writing, event, why);
	}
	json_t *plans = json_copy(writing.plans); /* whole, while the note is cut short */
	done = done && (!writing.has_new_plans ||
	                (sync_folders(&writing, why) && remember_plans(&writing, why)));
	for (size_t i = 0; done && i < json_array_size(events); i++) {
		json_t *event = json_array_get(events, i);
		const json_t *planned = json_object_get(plans, event_text(event, "id"));

		done = !planned || carry_out(&writing, event, planned, why);
	}
	done = done && sync_folders(&writing, why);
	for (size_t i = 0; i < RESULT_KINDS; i++)
		directory_close(writing.folders[i]);
	json_decref(plans);
	json_decref(writing.plans);
	json_decref(writing.names);
	free(writing.note);
	return done;
}
