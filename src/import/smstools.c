/* From smsd.conf, as smstools3's page "How to configure" describes it. */
#include "base/text.h"
#include "config/config.h"
#include "import/import.h"

#include <ctype.h>
#include <string.h>

struct device {
	char name[NAME_SIZE];
	struct old_section *own;
	struct old_section *family;  /* such as [GSM*] */
	struct new_section *section; /* NULL if it is left out */
};

struct importing {
	struct old_config *old;
	struct new_config *made;
	struct old_section *global;
	struct device devices[CONFIG_MAX_MODEMS];
	size_t count;
	struct old_setting *reports;
	struct old_setting *retries;
	json_t *prefixes; /* of the queues so far */
};

static void add_device(struct importing *all, const char *name, const char *family)
{
	if (all->count == CONFIG_MAX_MODEMS) {
		old_lose(old_take(all->global, "devices"), "there can be %d modems",
		         CONFIG_MAX_MODEMS);
		return;
	}
	all->devices[all->count] =
		(struct device){ "", old_section(all->old, name),
		                 family ? old_section(all->old, family) : NULL, NULL };
	text_copy(all->devices[all->count++].name, NAME_SIZE, name);
}

/* "GSM* 1-3" stands for GSM1 to GSM3. Their family is named without the digits at its end. */
static void add_device_range(struct importing *all, const char *item, const char *star)
{
	char *dash = NULL;
	int64_t first = greatest(strtol(star + 1, &dash, 10), 0);
	int64_t last = least(strtol(dash + strspn(dash, " -"), NULL, 10), INT32_MAX);
	int length = (int)(star - item);

	while (length && isdigit((unsigned char)item[length - 1]))
		length--;

	char *family = text_format("%.*s*", length, item);
	for (int64_t number = first; number <= last && number - first <= CONFIG_MAX_MODEMS;
	     number++) {
		char *name = text_format("%.*s%d", (int)(star - item), item, (int)number);

		add_device(all, name, family);
		free(name);
	}
	free(family);
}

static void list_devices(struct importing *all)
{
	struct text_list items = old_split(old_text(all->global, "devices"), ",");

	for (size_t i = 0; i < items.count; i++) {
		const char *star = strchr(items.items[i], '*');

		if (star)
			add_device_range(all, items.items[i], star);
		else
			add_device(all, items.items[i], NULL);
	}
	old_list_free(&items);
}

static struct old_setting *take(const struct importing *all, const struct device *device,
                                const char *name)
{
	struct old_setting *usual = old_take(old_section(all->old, "default"), name);
	struct old_setting *shared = old_take(device->family, name);
	struct old_setting *own = old_take(device->own, name);

	return own ? own : shared ? shared : usual;
}

static void set_port(const struct device *device, struct old_setting *port)
{
	const char *word = strstr(port->value, "modemname");

	if (*port->value == '@')
		new_set(device->section, "device", port, "tcp://%s", port->value + 1);
	else if (word)
		new_set(device->section, "device", port, "%.*s%s%s", (int)(word - port->value),
		        port->value, device->name, word + strlen("modemname"));
	else
		new_copy(device->section, "device", port);
}

/* smstools3 writes international numbers without their +. */
static void set_number(const struct device *device, const char *name, struct old_setting *number)
{
	if (number)
		new_set(device->section, name, number, "%s%s",
		        strchr("+0", *number->value) ? "" : "+", number->value);
}

static void set_init(const struct device *device, struct old_setting *init)
{
	static const char *const ours[] = { "CNMI", "CPMS", "CMGF", "CSCS", "CSMS", "CMEE",
		                            "CREG", "ATZ",  "&F",   "ATE",  "CPIN" };

	if (!init)
		return;

	char *capitals = text_new(init->value);
	bool clashes = false;

	for (char *at = capitals; *at; at++)
		*at = (char)toupper((unsigned char)*at);
	for (size_t i = 0; i < COUNT_OF(ours); i++)
		clashes |= strstr(capitals, ours[i]) != NULL;
	free(capitals);
	if (clashes)
		old_lose(init,
		         "it sets what smsbridge sets itself; put any other part of it in init");
	else
		new_copy(device->section, "init", init);
}

static void add_modem(struct importing *all, struct device *device)
{
	struct old_setting *port = take(all, device, "device");
	struct old_setting *muted = take(all, device, "sending_disabled");
	struct old_setting *off = take(all, device, "modem_disabled");

	if (!port || old_is_true(muted) || old_is_true(off)) {
		new_advise(all->made, "Modem %s is left out: it is disabled, or has no device.",
		           device->name);
		old_lose_all(device->own, "*", "its modem is left out");
		return;
	}

	struct old_setting *pin = take(all, device, "pin");
	struct old_setting *incoming = take(all, device, "incoming");
	struct old_setting *outgoing = take(all, device, "outgoing");
	struct old_setting *report = take(all, device, "report");
	struct old_setting *retries = take(all, device, "send_retries");

	device->section = new_named(all->made, "modem", device->name);
	set_port(device, port);
	new_copy(device->section, "baud", take(all, device, "baudrate"));
	if (old_is_true(take(all, device, "rtscts")) && *port->value != '@')
		new_set(device->section, "flow_control", NULL, "rtscts");
	new_copy(device->section, "pin", pin && text_alike(pin->value, "ignore") ? NULL : pin);
	set_number(device, "smsc", take(all, device, "smsc"));
	set_number(device, "number", take(all, device, "number"));
	set_init(device, take(all, device, "init"));
	set_init(device, take(all, device, "init2"));
	if (!incoming || old_is_false(incoming))
		new_set(device->section, "receive", incoming, "no");
	if (old_is_false(outgoing)) {
		new_set(device->section, "reserved", outgoing, "yes");
		old_lose(outgoing, "the modem still sends a message that names it");
	}
	all->reports = old_is_true(report) ? report : all->reports;
	all->retries = retries ? retries : all->retries;
}

/* smstools3 takes the first queue that fits, and we the longest prefix. So a hidden one is left
 * out. */
static void append_prefix(struct importing *all, struct new_section *group,
                          struct old_setting *origin, const char *prefix)
{
	for (size_t length = strlen(prefix); length; length--)
		if (json_object_getn(all->prefixes, prefix, length))
			return;
	json_object_set_new_nocheck(all->prefixes, prefix, json_true());
	new_append(group, "prefixes", origin, prefix);
}

/* An item is digits without a +, or "s" and a short number's. A queue with none takes all. */
static void add_provider(struct importing *all, struct new_section *group,
                         struct old_setting *provider)
{
	struct text_list items = old_split(provider ? provider->value : "1,2,3,4,5,6,7,8,9,s", ",");

	for (size_t i = 0; i < items.count; i++) {
		const char *item = items.items[i];
		char *prefix =
			text_format("%s%s", strchr("s0+", *item) ? "" : "+", item + (*item == 's'));

		if (*prefix)
			append_prefix(all, group, provider, prefix);
		for (char digit[] = "0"; !*prefix && *digit <= '9'; digit[0]++)
			append_prefix(all, group, provider, digit);
		free(prefix);
	}
	old_list_free(&items);
}

static void set_path(const struct importing *all, struct new_section *spool, const char *name,
                     const char *old_name, const char *usual)
{
	struct old_setting *folder = old_take(all->global, old_name);

	if (folder)
		new_path(spool, name, folder, all->old->folder);
	else if (usual)
		new_set(spool, name, NULL, "%s", usual);
}

static void set_prefixes(const struct importing *all, struct new_section *spool, const char *name)
{
	struct old_setting *prefixes = old_take(all->global, name);
	struct text_list items = old_split(prefixes ? prefixes->value : NULL, ",");

	for (size_t i = 0; i < items.count; i++)
		new_append(spool, name, prefixes, items.items[i]);
	old_list_free(&items);
}

/* smstools3 also sends what a program puts straight into a queue's folder, so each is a spool. */
static struct new_section *add_spool(struct importing *all, const char *name)
{
	struct new_section *spool = new_named(all->made, "spool", name);
	struct old_setting *handler = old_take(all->global, "eventhandler");

	new_set(spool, "format", NULL, "smstools");
	set_path(all, spool, "sent", "sent", NULL);
	set_path(all, spool, "failed", "failed", NULL);
	set_path(all, spool, "reports", old_has(all->global, "report") ? "report" : "incoming",
	         "/var/spool/sms/incoming");
	if (!old_is_true(old_take(all->global, "incoming_utf8")))
		new_set(spool, "incoming_format", NULL, "latin9");
	if (all->reports)
		new_set(spool, "request_reports", all->reports, "yes");
	set_prefixes(all, spool, "international_prefixes");
	set_prefixes(all, spool, "national_prefixes");
	set_path(all, spool, "blacklist", "blacklist", NULL);
	set_path(all, spool, "whitelist", "whitelist", NULL);
	if (handler)
		new_set(new_hook(all->made, name, handler, "received, status"), "spool", handler,
		        "%s", new_name(spool));
	return spool;
}

static bool serves(const struct importing *all, const struct device *device, const char *queue)
{
	const struct old_setting *queues = device->section ? take(all, device, "queues") : NULL;
	struct text_list names = old_split(queues ? queues->value : NULL, ",");
	bool found = false;

	for (size_t i = 0; i < names.count; i++)
		found |= text_alike(text_equal(names.items[i], "modemname") ? device->name
		                                                            : names.items[i],
		                    queue);
	old_list_free(&names);
	return found;
}

static struct old_section *either_section(const struct importing *all, const char *plural,
                                          const char *singular)
{
	struct old_section *section = old_section(all->old, plural);

	return section ? section : old_section(all->old, singular);
}

static void add_queue(struct importing *all, struct old_setting *queue)
{
	struct old_setting *provider =
		old_take(either_section(all, "providers", "provider"), queue->name);
	struct new_section *group = NULL;
	size_t members = 0;

	for (size_t i = 0; i < all->count; i++) {
		if (!serves(all, &all->devices[i], queue->name))
			continue;
		group = group ? group : new_named(all->made, "group", queue->name);
		new_append(group, "modems", queue, new_name(all->devices[i].section));
		members++;
	}
	queue->fate = FATE_CARRIED;
	if (!group) {
		old_lose(queue, "no modem serves this queue");
		old_lose(provider, "no modem serves this queue");
		return;
	}

	if (!text_alike(new_name(group), queue->name) && members > 1)
		old_lose(queue, "in a file's Queue: header it is now called %s", new_name(group));
	add_provider(all, group, provider);

	struct new_section *spool = add_spool(all, queue->name);
	new_path(spool, "outgoing", queue, all->old->folder);
	new_set(spool, "route", NULL, "%s", new_name(group));
}

static bool queues_take_all(const struct importing *all)
{
	for (char prefix[] = "+1"; prefix[1] <= '9'; prefix[1]++)
		if (!json_object_get(all->prefixes, prefix))
			return false;
	return true;
}

/* smstools3 fails a file for a number that no queue takes. */
static void lose_refusal(struct importing *all)
{
	struct old_section *providers = either_section(all, "providers", "provider");

	if (!providers || !providers->count || queues_take_all(all))
		return;

	struct old_setting *last = &providers->settings[providers->count - 1];
	old_lose(last,
	         "a number that fits no provider is sent too, unless you set allowed_prefixes%s%s",
	         last->reason ? "; " : "", last->reason ? last->reason : "");
	last->restricts = true;
}

static void add_spools(struct importing *all)
{
	struct old_section *queues = either_section(all, "queues", "queue");
	struct new_section *spool = add_spool(all, "smstools");

	set_path(all, spool, "outgoing", old_has(all->global, "spool") ? "spool" : "outgoing",
	         "/var/spool/sms/outgoing");
	set_path(all, spool, "incoming", "incoming", "/var/spool/sms/incoming");
	for (size_t i = 0; queues && i < queues->count; i++)
		add_queue(all, &queues->settings[i]);
	lose_refusal(all);
	if (queues && queues->count)
		old_not_needed(all->global, "checked");
	else
		set_path(all, add_spool(all, "checked"), "outgoing", "checked",
		         "/var/spool/sms/checked");
	new_advise(all->made, "The service's user must own the spools' folders.");
}

static void explain_the_rest(struct importing *all)
{
	struct old_setting *autosplit = old_take(all->global, "autosplit");

	if (autosplit && !text_equal(autosplit->value, "3"))
		old_lose(autosplit, "a long text is always sent in parts that the phone joins");
	old_mark_restrictions(all->global, "blacklist whitelist checkhandler");
	old_lose_all(all->global, "checkhandler",
	             "no program checks or changes a file before it is sent");
	old_lose_all(all->global, "alarmhandler",
	             "a [hook] with events = trouble can run it, but gives it other arguments");
	old_lose_all(all->global, "validity", "use max_age in [sending]");
	old_lose_all(all->global, "decode_unicode_text",
	             "for all received text in UTF-8, set incoming_format = utf8");
	for (size_t i = 0; i < all->old->count; i++) {
		struct old_section *section = &all->old->sections[i];

		if (old_is_false(old_take(section, "cs_convert")))
			old_lose(old_take(section, "cs_convert"),
			         "text is in the GSM alphabet only in a file with Alphabet: GSM");
		if (old_is_false(old_take(section, "internal_combine")))
			old_lose(old_take(section, "internal_combine"),
			         "a long message is always one file");
		old_mark_restrictions(section, "message_limit");
		old_lose_all(section, "eventhandler", "a hook runs for all of a spool's modems");
		old_lose_all(section, "message_limit message_count_clear",
		             "use limit_per_hour or limit_per_day in [modem]");
		old_not_needed(
			section,
			"log* alarmlevel smart_logging pidfile infofile user group umask terminal "
			"stats* "
			"status_* delaytime* sleeptime* errorsleeptime block* receive_before_send "
			"mode cs_convert* memory_start check_memory_method check_network keep_open "
			"send_delay pre_init pinsleeptime read_timeout internal_combine* trust_* "
			"device_open_* socket_connection_* outgoing_utf8 executable_check saved "
			"hangup_incoming_call report_device_details detect_* select_pdu_mode");
	}
}

void import_smstools(struct old_config *old, struct new_config *made)
{
	struct importing *all = memory_new(1, sizeof *all);

	all->old = old;
	all->made = made;
	all->prefixes = json_object();
	all->global = old_section(old, "");
	list_devices(all);
	for (size_t i = 0; i < all->count; i++)
		add_modem(all, &all->devices[i]);
	add_spools(all);
	if (all->retries)
		new_set(new_single(made, "sending"), "max_attempts", all->retries, "%lld",
		        (long long)least(strtoll(all->retries->value, NULL, 10), INT32_MAX) + 1);
	explain_the_rest(all);
	json_decref(all->prefixes);
	free(all);
}
