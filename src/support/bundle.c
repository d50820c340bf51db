#include "support/bundle.h"

#include "base/file.h"
#include "base/json.h"
#include "base/log_history.h"
#include "base/path.h"
#include "base/stamp.h"
#include "base/text.h"
#include "base/version.h"
#include "gateway/status.h"
#include "support/safe_config.h"
#include "support/safe_dialogue.h"
#include "support/system.h"

#include <curl/curl.h>
#include <libpq-fe.h>
#include <microhttpd.h>
#include <mysql.h>
#include <sqlite3.h>
#include <string.h>

#define LATEST_RUN "support.json"
#define RUN_BEFORE "support.json.1"
#define FAILED_START "support-start.json"

/* The status's fields whose values the program or the modem's maker chose. */
static const char product_fields[] =
	"code severity state cause verdict family model engine version technology operator_code";

static json_t *versions(void)
{
	return json_pack("{ss so ss si ss ss ss}", "smsbridge", SMSBRIDGE_VERSION, "system",
	                 system_version(), "sqlite", sqlite3_libversion(), "libpq", PQlibVersion(),
	                 "mysql_client", mysql_get_client_info(), "libmicrohttpd",
	                 MHD_get_version(), "curl", curl_version());
}

static json_t *safe_string(const struct safe_text *safe, const char *text)
{
	struct buffer shown = { 0 };

	safe_text_add(safe, text, &shown);

	json_t *string = json_text("%s", buffer_text(&shown));
	buffer_free(&shown);
	return string;
}

static bool is_harmless(const char *key, const char *text)
{
	msec moment = 0;

	return (names_include(product_fields, key) && is_product_name(text)) ||
	       (text_equal(key, "device") && is_plain_device(text)) || stamp_parse(text, &moment);
}

/* Changes the status in place. */
static void make_safe(const struct safe_text *safe, const char *key, json_t *value)
{
	const char *name = NULL;
	json_t *member = NULL;
	void *next = NULL;
	size_t i = 0;

	json_array_foreach (value, i, member)
		make_safe(safe, key, member);
	json_object_foreach_safe (value, next, name, member) {
		/* A balance was cut out of the network's text, and could be any number in it. */
		if (is_product_name(name) && !text_equal(name, "amount"))
			make_safe(safe, name, member);
		else
			json_object_del(value, name);
	}
	if (json_is_string(value) && !is_harmless(key, json_string_value(value))) {
		json_t *shown = safe_string(safe, json_string_value(value));

		json_string_set(value, json_string_value(shown));
		json_decref(shown);
	}
}

static json_t *safe_status(const struct safe_text *safe, const json_t *status)
{
	json_t *copy = json_deep_copy(status); /* a string may be in two places */

	json_object_del(copy, "problems"); /* "attention" has the same */
	make_safe(safe, "", copy);
	return copy;
}

struct log_gathering {
	const struct safe_text *safe;
	json_t *lines;
};

static void add_log_line(void *context, const struct log_line *line)
{
	struct log_gathering *log = context;
	struct buffer shown = { 0 };

	/* Nothing of who did what could be shown. */
	if (text_starts_with(line->text, "audit: "))
		return;
	safe_text_add(log->safe, line->text, &shown);
	json_array_append_new(log->lines,
	                      json_text("%s %s: %s", stamp_format(line->at).text,
	                                log_level_name(line->level), buffer_text(&shown)));
	buffer_free(&shown);
}

static json_t *bundle_new(const struct safe_text *safe, const struct config *config)
{
	return json_pack("{so so so*}", "made_at", json_stamp(clock_wall()), "versions", versions(),
	                 "configuration", config ? safe_config(safe, config) : NULL);
}

static json_t *describe_run(struct gateway *gateway, const struct config *config)
{
	json_t *status = gateway_status(gateway);
	struct safe_text *safe = safe_text_new(config); /* now it knows the status's phrases */
	struct log_gathering log = { safe, json_array() };
	json_t *bundle = bundle_new(safe, config);

	log_history_recall(add_log_line, &log);
	json_object_update_new(bundle,
	                       json_pack("{so so so}", "status", safe_status(safe, status), "log",
	                                 log.lines, "dialogues", safe_dialogues(safe)));
	safe_text_free(safe);
	json_decref(status);
	return bundle;
}

static void add_saved(json_t *bundle, const char *key, const char *state_dir, const char *name)
{
	char *path = path_from(state_dir, name);
	struct buffer text = { 0 };
	struct fault why;

	if (file_read(path, &text, &why))
		json_object_set_new(bundle, key, json_loads(buffer_text(&text), 0, NULL));
	buffer_free(&text);
	free(path);
}

json_t *bundle_of_running(struct gateway *gateway)
{
	struct config *config = gateway_config(gateway);
	json_t *bundle = describe_run(gateway, config);

	add_saved(bundle, "run_before", config->service.state_dir, RUN_BEFORE);
	config_release(config);
	return bundle;
}

json_t *bundle_of_stopped(const char *config_path, const char *state_dir,
                          const struct fault *silence)
{
	struct fault why;
	struct config *config = config_load(config_path, &why);
	struct safe_text *safe = safe_text_new(config);
	json_t *bundle = bundle_new(safe, config);

	json_object_set_new(bundle, "no_status", safe_string(safe, silence->text));
	if (!config)
		json_object_set_new(bundle, "no_configuration", safe_string(safe, why.text));
	if (state_dir) {
		add_saved(bundle, "failed_start", state_dir, FAILED_START);
		add_saved(bundle, "latest_run", state_dir, LATEST_RUN);
		add_saved(bundle, "run_before", state_dir, RUN_BEFORE);
	}
	safe_text_free(safe);
	config_release(config);
	return bundle;
}

void bundle_begin_run(const char *state_dir)
{
	char *latest = path_from(state_dir, LATEST_RUN);
	char *before = path_from(state_dir, RUN_BEFORE);
	char *failed_start = path_from(state_dir, FAILED_START);
	struct fault why;

	if (file_exists(latest) && !file_rename(latest, before, &why))
		log_info("the support bundle will lack the run before: %s", why.text);
	file_remove(failed_start);
	free(failed_start);
	free(before);
	free(latest);
}

/* Takes `bundle`. A failure is no warning, which would call for another copy. */
static void save(const char *state_dir, const char *name, json_t *bundle)
{
	char *path = path_from(state_dir, name);
	char *text = json_dumps(bundle, JSON_COMPACT);
	struct fault why;

	if (text && !file_replace(path, text, strlen(text), &why))
		log_info("no copy of the support bundle is kept: %s", why.text);
	free(text);
	free(path);
	json_decref(bundle);
}

void bundle_save(struct gateway *gateway)
{
	struct config *config = gateway_config(gateway);

	save(config->service.state_dir, LATEST_RUN, describe_run(gateway, config));
	config_release(config);
}

void bundle_save_failed_start(const struct config *config, const struct fault *why)
{
	if (!file_exists(config->service.state_dir))
		return;

	struct safe_text *safe = safe_text_new(config);
	save(config->service.state_dir, FAILED_START,
	     json_pack("{so so}", "at", json_stamp(clock_wall()), "reason",
	               safe_string(safe, why->text)));
	safe_text_free(safe);
}
