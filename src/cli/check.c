#include "base/json.h"
#include "base/path.h"
#include "base/program.h"
#include "base/text.h"
#include "base/thread.h"
#include "cli/command.h"
#include "cli/describe.h"
#include "events/mail.h"
#include "gateway/database_check.h"
#include "http/client.h"
#include "modem/probe.h"
#include "smpp/probe.h"
#include "spool/spool.h"
#include "store/check/self_test.h"

#define USUAL_TIMEOUT (30 * SECOND)

struct checker {
	const struct config *config;
	msec timeout;
	bool deep;
	enum service_result service;
	json_t *status; /* the running service's, or NULL */
	int failures;
};

/* Modems are tried side by side, so that a bank of silent ones costs one time-out. */
struct modem_trial {
	const struct modem_config *modem;
	const json_t *entry; /* what the service says of it, or NULL */
	struct deadline by;
	pthread_t thread;
	struct channel_info info;
	struct smpp_findings link;
};

static void say(const char *verdict, const char *kind, const char *name, const char *finding)
{
	command_say("%-4s  %s %s: %s", verdict, kind, name, finding);
}

static void tell(struct checker *checker, bool good, const char *kind, const char *name,
                 const char *finding)
{
	say(good ? "ok" : "FAIL", kind, name, finding);
	checker->failures += !good;
}

static void check_state_dir(struct checker *checker)
{
	const char *path = checker->config->service.state_dir;
	struct fault finding;
	bool good = true;

	checker->service = service_status(path, &checker->status, &finding);
	if (checker->service == SERVICE_OK)
		fault_format(&finding, "the service is running on it");
	else if (!folder_is_usable(path, &finding))
		good = fault_set(&finding,
		                 "%s; run this as the service's user, give that user the folder, "
		                 "or set another state_dir",
		                 finding.text);
	else if (checker->service == SERVICE_FAILED)
		good = false;
	else
		fault_format(&finding, "%s; no service is running",
		             path_is_absent(path) ? "it will be created" : "writable");
	tell(checker, good, "state_dir", path, finding.text);
}

static void check_database(struct checker *checker, const struct database_config *settings)
{
	bool has_no_file = database_missing_file(settings);
	struct buffer notes = { 0 };
	struct fault finding;

	if (has_no_file && checker->deep)
		buffer_add_text(&notes, "--deep tries nothing until the file exists\n");

	enum check_outcome outcome = database_check(checker->config, settings, &finding, &notes);
	bool good = !check_failed(outcome) &&
	            (!checker->deep || has_no_file || self_test_run(settings, &notes, &finding));

	if (good && outcome == CHECK_IN_DOUBT)
		say("warn", "database", settings->name, finding.text);
	else
		tell(checker, good, "database", settings->name, finding.text);
	command_say_lines("      ", buffer_text(&notes));
	buffer_free(&notes);
}

static const json_t *entry_of(const struct checker *checker, const char *name)
{
	const json_t *entry = NULL;

	for (size_t i = 0; (entry = field_item(checker->status, "modems", i)); i++)
		if (text_alike(field_text(entry, "name"), name))
			return entry;
	return NULL;
}

static void *try_modem(void *argument)
{
	struct modem_trial *trial = argument;

	if (trial->modem->smpp)
		smpp_probe(trial->modem->smpp, trial->by, &trial->link);
	else if (modem_probe(trial->modem, trial->by, &trial->info))
		trial->info.state = CHANNEL_READY;
	return NULL;
}

static json_t *entry_from(const struct channel_info *info)
{
	return json_pack("{s:s, s:o, s:o, s:o, s:o, s:o, s:b, s:i}", "state",
	                 channel_state_name(info->state), "reason",
	                 json_text("%s", info->reason.text), "model", json_text("%s", info->model),
	                 "number", json_text("%s", info->number), "operator",
	                 json_text("%s", info->network), "technology",
	                 json_text("%s", info->technology), "roaming", info->roaming, "signal_dbm",
	                 info->signal_dbm);
}

static void tell_modem(struct checker *checker, const struct modem_config *modem,
                       const json_t *entry)
{
	const char *state = field_text(entry, "state");
	bool good = text_equal(state, channel_state_name(CHANNEL_READY)) ||
	            text_equal(state, "paused") || text_equal(state, "limited");
	struct buffer finding = { 0 };

	describe_modem(entry, &finding);
	tell(checker, good, modem->smpp ? "smpp" : "modem", modem->name, buffer_text(&finding));
	buffer_free(&finding);
}

/* A link works while one of its hosts does. */
static void tell_link(struct checker *checker, const char *name, const struct smpp_findings *link)
{
	bool works = false;

	for (size_t i = 0; i < link->count; i++)
		works = works || link->hosts[i].good;
	for (size_t i = 0; i < link->count; i++) {
		if (works && !link->hosts[i].good)
			say("warn", "smpp", name, link->hosts[i].words.text);
		else
			tell(checker, works, "smpp", name, link->hosts[i].words.text);
	}
}

static void tell_trial(struct checker *checker, const struct modem_trial *trial)
{
	if (trial->entry) {
		tell_modem(checker, trial->modem, trial->entry);
		return;
	}
	pthread_join(trial->thread, NULL);
	if (trial->modem->smpp) {
		tell_link(checker, trial->modem->name, &trial->link);
		return;
	}

	json_t *found = entry_from(&trial->info);
	tell_modem(checker, trial->modem, found);
	json_decref(found);
}

static void check_modems(struct checker *checker)
{
	size_t count = checker->config->modem_count;
	struct modem_trial *trials = memory_new(count, sizeof *trials);

	for (size_t i = 0; i < count; i++) {
		struct modem_trial *trial = &trials[i];

		trial->modem = &checker->config->modems[i];
		trial->entry = entry_of(checker, trial->modem->name);
		trial->by = deadline_after(checker->timeout);
		if (!trial->entry)
			trial->thread = thread_start_roomy("check", try_modem, trial);
	}
	for (size_t i = 0; i < count; i++)
		tell_trial(checker, &trials[i]);
	free(trials);
}

static void check_spool(struct checker *checker, const struct spool_config *spool)
{
	struct fault why;
	bool good = spool_check(spool, &why);

	tell(checker, good, "spool", spool->name, good ? "its folders are writable" : why.text);
}

static void check_hook(struct checker *checker, const struct hook_config *hook)
{
	struct fault finding = { "it can be started, but was not run" };
	bool good = program_check(hook->command, &finding);

	fault_prefix(&finding, "%s", hook->command);
	tell(checker, good, "hook", hook->name, finding.text);
}

static void check_mail(struct checker *checker, const struct mail_config *mail)
{
	struct fault finding = { "the server answers; no e-mail was sent" };
	bool good = mail_check(mail, &finding);

	tell(checker, good, "mail", mail->url, finding.text);
}

static void check_configured(struct checker *checker)
{
	const struct config *config = checker->config;

	check_state_dir(checker);
	for (size_t i = 0; i < config->database_count; i++)
		check_database(checker, &config->databases[i]);
	for (size_t i = 0; i < config->spool_count; i++)
		check_spool(checker, &config->spools[i]);
	for (size_t i = 0; i < config->hook_count; i++)
		check_hook(checker, &config->hooks[i]);
	if (config->mail.url)
		check_mail(checker, &config->mail);
	if (!config->modem_count)
		tell(checker, false, "modems", "missing",
		     "nothing can be sent; 'smsbridge scan' prints a [modem NAME] section to add");
	else if (checker->service == SERVICE_FAILED)
		tell(checker, false, "modems", "not tried", "a service may be using them");
	else
		check_modems(checker);
	json_decref(checker->status);
}

static enum exit_status check(const struct invocation *call)
{
	struct checker checker = { .timeout = USUAL_TIMEOUT, .deep = option_given(call, "deep") };

	if (!option_duration(call, "timeout", &checker.timeout))
		return EXIT_USAGE;
	log_set_level(LOG_ERROR);

	struct config *config = command_config(call);
	if (!config)
		return EXIT_FAILED;
	checker.config = config;
	tell(&checker, true, "configuration", command_config_path(call), "no mistakes");
	check_configured(&checker);
	config_release(config);
	if (checker.failures)
		return command_fail("%d of the checks failed", checker.failures);
	return EXIT_DONE;
}

static const struct command_option options[] = {
	{ "timeout", "DURATION", "the longest wait for a modem or an SMPP link (default 30s)" },
	{ "deep", NULL, "also try claim, write-back and inbox on scratch tables, and remove them" },
	{ 0 },
};

const struct command check_command = {
	.name = "check",
	.summary =
		"Try the configuration, databases, modems and links, and say how to fix what fails",
	.details = "It changes nothing and sends nothing. Beside a running service, it asks the "
		   "service\n"
		   "about its modems and links.\n",
	.options = options,
	.run = check,
};
