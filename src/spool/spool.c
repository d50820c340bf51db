#include "spool/spool.h"

#include "base/path.h"
#include "spool/number_lists.h"
#include "spool/outgoing.h"
#include "spool/results.h"

#include <stdio.h>

struct running_spool {
	struct spool spool;
	struct outgoing *outgoing; /* NULL if it only receives */
};

static void *open_spool(struct gateway *gateway, const struct config *config, const char *name)
{
	struct running_spool *running = memory_new(1, sizeof *running);
	const struct spool_config *settings = config->spools;

	while (!text_equal(settings->name, name))
		settings++;
	running->spool =
		(struct spool){ gateway,
		                config,
		                settings,
		                spool_format_of(settings),
		                settings->database ? config_database(config, settings->database)
		                                   : &config->databases[0],
		                .taken = taken_new() };
	snprintf(running->spool.created_by, CREATED_BY_SIZE, SPOOL_CREATOR "%s", name);
	if (settings->outgoing)
		running->outgoing = outgoing_start(&running->spool);
	return running;
}

static enum take_outcome take(void *state, json_t *events, int failures, struct fault *why)
{
	struct running_spool *running = state;

	(void)failures;
	if (running->outgoing && !outgoing_has_started(running->outgoing)) {
		fault_format(why, "%s does not answer", running->spool.settings->outgoing);
		return TAKE_AGAIN;
	}
	return results_write(&running->spool, events, why) ? TAKE_DONE : TAKE_AGAIN;
}

static void interrupt(void *state)
{
	struct running_spool *running = state;

	if (running->outgoing)
		outgoing_interrupt(running->outgoing);
}

static void describe(void *state, json_t *problems)
{
	struct running_spool *running = state;

	if (running->outgoing)
		outgoing_describe(running->outgoing, problems);
}

static void close_spool(void *state)
{
	struct running_spool *running = state;

	if (running->outgoing)
		outgoing_stop(running->outgoing);
	taken_free(running->spool.taken);
	free(running);
}

const struct subscriber_kind spool_kind = {
	.name = "spool",
	.open = open_spool,
	.take = take,
	.interrupt = interrupt,
	.describe = describe,
	.close = close_spool,
};

static bool check_folder(const char *path, struct fault *why)
{
	struct directory *folder = directory_open(path, why);
	bool usable = folder && folder_is_usable(path, why);

	directory_close(folder);
	return usable;
}

bool spool_check(const struct spool_config *settings, struct fault *why)
{
	const char *folders[] = { settings->outgoing, settings->sent, settings->failed,
		                  settings->incoming, settings->reports };
	struct number_lists lists;
	bool usable = number_lists_read(settings, &lists, why);

	number_lists_free(&lists);
	for (size_t i = 0; usable && i < COUNT_OF(folders); i++)
		usable = !folders[i] || check_folder(folders[i], why);
	return usable;
}
