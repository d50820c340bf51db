#include "base/text.h"
#include "config/declare.h"
#include "config/draft.h"
#include "config/references.h"

static const char *const formats[] = { "gammu", "smstools", NULL };
static const char *const incoming_formats[] = { "utf8", "utf16", "latin9", "backup", NULL };

#define OWNER struct spool_config
const struct setting spool_settings[] = {
	{ CHOICE(format, formats), .local_only = true, .preset = "gammu",
	  .help = "Whose files these are: those of Gammu SMSD, or of smstools3." },
	{ TEXT(outgoing, form_path), .help = "The folder in which programs put files to send." },
	{ TEXT(sent, form_path),
	  .help = "Where a file goes once it is sent. Unset: it is deleted." },
	{ TEXT(failed, form_path),
	  .help = "Where a file goes that was not sent. Unset: `failed/NAME` in `state_dir`." },
	{ TEXT(incoming, form_path), .help = "Gets a file for each received message." },
	{ TEXT(reports, form_path),
	  .help = "Gets a file for each final delivery report on this spool's messages. It may be "
	          "the same as `incoming`." },
	{ TEXT(database, form_name),
	  .help = "The database that its messages pass through. Required when there are several." },
	{ TEXT(route, form_name), .help = "The modem or group for files that name none." },
	{ LIST(modems, form_name), .help = "If set, `incoming` gets only the messages that these "
	                                   "modems or groups receive." },
	{ SWITCH(request_reports), .preset = "no",
	  .help = "Whether to ask for a delivery report where the file does not say." },
	{ CHOICE(incoming_format, incoming_formats), .preset = "utf8",
	  .help = "How received text is written. `latin9` is only for smstools, and `backup` only "
	          "for Gammu." },
	{ LIST(international_prefixes, form_prefix),
	  .help = "For smstools: if set, a number without `+` is international only if it starts "
	          "so." },
	{ LIST(national_prefixes, form_prefix),
	  .help = "For smstools: a number without `+` that starts so is national." },
	{ TEXT(blacklist, form_path),
	  .help = "A file of prefixes, as smstools3 has it. A file for such a number fails." },
	{ TEXT(whitelist, form_path),
	  .help = "The same. If set, a file for any other number fails." },
	{ DURATION(settle_time, 0, HOUR), .preset = "1s",
	  .help = "How long a file that was written inside `outgoing` must stay unchanged. A file "
	          "that is moved there goes at once." },
	{ 0 },
};

static bool relate_folders(struct draft *draft, const struct spool_config *spool, struct fault *why)
{
	if (!spool->outgoing && !spool->incoming)
		return draft_refuse(draft, spool, "outgoing", why,
		                    "[spool %s] needs outgoing or incoming", spool->name);
	for (size_t i = 0; spool->outgoing && i < draft->config->spool_count; i++) {
		const struct spool_config *other = &draft->config->spools[i];
		const char *used[] = { other->sent, other->failed, other->incoming, other->reports,
			               other == spool ? NULL : other->outgoing };

		for (size_t k = 0; k < COUNT_OF(used); k++)
			if (text_equal(used[k], spool->outgoing))
				return draft_refuse(
					draft, spool, "outgoing", why,
					"outgoing: [spool %s] uses this folder for something "
					"else; it needs one of its own",
					other->name);
	}
	return true;
}

static bool relate_spool(struct draft *draft, struct spool_config *spool, struct fault *why)
{
	if (spool->incoming_format ==
	    (spool->format == SPOOL_GAMMU ? INCOMING_LATIN9 : INCOMING_BACKUP))
		return draft_refuse(draft, spool, "incoming_format", why,
		                    "incoming_format: the format %s has no %s",
		                    formats[spool->format],
		                    incoming_formats[spool->incoming_format]);
	if (!spool->database && draft->config->database_count > 1)
		return draft_refuse(draft, spool, "database", why,
		                    "[spool %s] needs database = NAME, as there are several",
		                    spool->name);
	if (!refer(draft, spool, "database", SECTION_DATABASE, spool->database, why))
		return false;
	for (size_t i = 0; i < spool->modems.count; i++)
		if (!refer_to_route(draft, spool, "modems", spool->modems.items[i], why))
			return false;
	return refer_to_route(draft, spool, "route", spool->route, why) &&
	       relate_folders(draft, spool, why);
}

bool relate_spools(struct draft *draft, struct fault *why)
{
	for (size_t i = 0; i < draft->config->spool_count; i++)
		if (!relate_spool(draft, &draft->config->spools[i], why))
			return false;
	return true;
}
