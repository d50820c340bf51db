#include "cli/access.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "database/url.h"
#include "gateway/database_check.h"

const struct database_config *access_choose(const struct invocation *call,
                                            const struct config *config)
{
	const char *name = option_text(call, "database");
	const struct database_config *chosen = config_database(config, name);
	struct buffer names = { 0 };

	if (chosen)
		return chosen;
	if (!name && config->database_count == 1)
		return config->databases;
	for (size_t i = 0; i < config->database_count; i++)
		buffer_format(&names, "%s%s", i ? ", " : "", config->databases[i].name);
	command_misused(call, "--database must name one of: %s", buffer_text(&names));
	buffer_free(&names);
	return NULL;
}

bool access_check_url(const char *text, struct fault *why)
{
	struct database_url *url = database_url_parse(text, NULL, why);
	bool valid = url != NULL;

	database_url_free(url);
	return valid;
}

struct database *access_open(const struct database_config *settings, struct fault *why)
{
	/* A command reports failures itself, and the pool's log would only repeat them. */
	log_set_level(LOG_ERROR);
	return database_open(settings, why);
}

struct database *access_open_to_write(const struct config *config,
                                      const struct database_config *settings, struct fault *why)
{
	const char *file = database_missing_file(settings);
	const char *state_dir = config->service.state_dir;

	/* A file that root created there would be closed to the service. */
	if (file && path_is_within(file, state_dir) &&
	    !(folder_create(state_dir, why) && process_act_as_owner(state_dir, why)))
		return NULL;
	return access_open(settings, why);
}
