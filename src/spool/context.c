#include "spool/context.h"

#include "base/file.h"
#include "journal/notices.h"

struct directory *spool_open_failed(const struct spool *spool, struct fault *why)
{
	if (spool->settings->failed)
		return directory_open(spool->settings->failed, why);

	char *path = text_format("%s/failed/%s", spool->config->service.state_dir,
	                         spool->settings->name);
	struct directory *failed = folder_create(path, why) ? directory_open(path, why) : NULL;
	free(path);
	return failed;
}

bool spool_write_reason(const struct directory *failed, const char *name, const char *reason,
                        struct fault *why)
{
	char *file = text_format("%.*s.reason", TAKEN_LONGEST_NAME, name);
	struct buffer line = { 0 };

	buffer_format(&line, "%s\n", reason);

	bool written = directory_write(failed, file, &line, false, why);
	buffer_free(&line);
	free(file);
	return written;
}

void spool_post_outcome(const struct spool *spool, const char *id, json_t *message)
{
	struct subscriptions all = subscriptions_of(spool->config);

	json_object_set_new(message, "client_ref", json_word(id));

	json_t *event = json_pack("{so ss ss so}", "id", json_word(id), "type", "status",
	                          "database", spool->database->name, "message", message);
	journal_post_to(gateway_journal(spool->gateway),
	                subscriptions_find(&all, "spool", spool->settings->name), event);
	json_decref(event);
	free(all.items);
}

void spool_post_failure(const struct spool *spool, const char *id, const char *reason)
{
	spool_post_outcome(spool, id,
	                   json_pack("{sn ss so}", "id", "status", "failed", "error_text",
	                             json_text("%s", reason)));
}
