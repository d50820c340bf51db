#include "cli/scan.h"

#include "base/path.h"
#include "base/text.h"
#include "cli/command.h"
#include "port/usb_name.h"

#include <stdio.h>
#include <string.h>

/* ModemManager also takes a port that is free just now, or that the service holds. */
static void advise_on_modem_manager(const struct scanned_port *all, size_t count)
{
	struct buffer rules = { 0 };

	for (size_t i = 0; i < count; i++) {
		char *rule =
			text_format("  echo 'ACTION!=\"remove\", ATTRS{idVendor}==\"%04x\", "
		                    "ATTRS{idProduct}==\"%04x\", "
		                    "ENV{ID_MM_DEVICE_IGNORE}=\"1\"' | sudo tee -a "
		                    "/etc/udev/rules.d/77-smsbridge.rules\n",
		                    all[i].probe.port.usb_vendor, all[i].probe.port.usb_product);

		if (!strstr(buffer_text(&rules), rule) &&
		    port_is_modem_managers(all[i].probe.port.device))
			buffer_add_text(&rules, rule);
		free(rule);
	}
	if (rules.length) {
		command_note("ModemManager takes modems of this kind. Unless it gives you a data "
		             "connection through one, keep it off them:");
		fprintf(stderr,
		        "%s  sudo udevadm control --reload\n"
		        "  sudo udevadm trigger --settle -s usb -s tty\n"
		        "  sudo systemctl restart ModemManager\n",
		        buffer_text(&rules));
	}
	buffer_free(&rules);
}

static void add_section(struct scan *scan, const struct scanned_port *found)
{
	const struct port_probe *probe = &found->probe;
	const struct channel_info *info = &probe->info;
	const char *lead = found->configured ? "#" : "";
	struct buffer *text = &scan->sections;
	char model[4 * sizeof info->model];

	log_escape(model, sizeof model, info->model[0] ? info->model : "unknown model");
	buffer_format(text, "%s# %s (%s) on %s, IMEI %s%s\n", scan->modems++ ? "\n" : "", model,
	              info->family, probe->port.device, info->imei[0] ? info->imei : "unknown",
	              found->shares_imei ? ", which another modem has too" : "");
	buffer_format(text, found->configured ? "# It is [modem %s] already.\n" : "[modem %s]\n",
	              found->name);
	if (found->place.device[0])
		buffer_format(text, "%sdevice = %s\n", lead, found->place.device);
	if (found->place.imei[0])
		buffer_format(text, "%simei = %s\n", lead, found->place.imei);
	if (probe->settings.baud != USUAL_BAUD)
		buffer_format(text, "%sbaud = %d\n", lead, probe->settings.baud);
	buffer_add_text(text, scan->more_settings);
}

void scan_ports(struct scan *scan, const struct port_list *ports)
{
	struct scanned_port *all = modem_scan(ports, scan->baud, scan->max_wait, scan->config);
	struct fault sharer;

	for (const struct scanned_port *each = all; each < all + ports->count; each++) {
		const struct channel_info *info = &each->probe.info;
		const char *device = each->probe.port.device;

		if (each->finding == SCAN_NO_ANSWER)
			command_note("%s: %s", device, info->reason.text);
		else if (each->finding == SCAN_FURTHER_PORT)
			command_note("%s: a further port of the modem with IMEI %s", device,
			             info->imei);
		else
			add_section(scan, each);
		scan->unopened += info->state == CHANNEL_ABSENT;
		if (info->state != CHANNEL_ABSENT && port_is_shared(device, &sharer))
			command_note("%s", sharer.text);
	}
	advise_on_modem_manager(all, ports->count);
	free(all);
}

/* NULL if there is none yet, or it cannot be read. */
static struct config *present_config(const struct invocation *call)
{
	const char *path = command_config_path(call);
	struct fault why;

	if (path_is_absent(path))
		return NULL;

	struct config *config = config_load(path, &why);
	if (!config)
		command_note("the names below may be in use: %s", why.text);
	return config;
}

static void list_ports(const struct invocation *call, struct port_list *ports)
{
	for (size_t i = 0; i < call->operand_count; i++)
		port_list_matching(ports, call->operands[i]);
	if (option_given(call, "all"))
		port_list_system(ports, "");
	else if (!call->operand_count)
		finder_list_modem_ports(ports, "");
}

static enum exit_status run_scan(const struct invocation *call)
{
	struct port_list ports = { 0 };
	struct scan scan = { .max_wait = SECOND, .more_settings = "" };
	int64_t baud = 0;
	struct fault why;

	if (!option_number(call, "baud", 300, 4000000, &baud) ||
	    !option_duration(call, "timeout", &scan.max_wait))
		return EXIT_USAGE;
	for (size_t i = 0; i < call->operand_count; i++)
		if (is_usb_name(call->operands[i]) && !usb_name_check(call->operands[i], &why))
			return command_misused(call, "%s", why.text);
	scan.baud = (int)baud;
	list_ports(call, &ports);

	struct config *config = present_config(call);
	scan.config = config;
	scan_ports(&scan, &ports);
	config_release(config);
	command_say_lines("", buffer_text(&scan.sections));

	bool any_port = ports.count > 0;
	buffer_free(&scan.sections);
	port_list_free(&ports);
	if (scan.modems)
		return EXIT_DONE;
	if (any_port)
		return command_fail("no modem found%s",
		                    scan.unopened ? " on a port that is free" : "");
	if (call->operand_count || option_given(call, "all"))
		return command_fail("there is no such port");
	return command_fail("no port has a known modem's USB id; name the ports, or use --all");
}

static const struct command_option options[] = {
	{ "all", NULL, "ask every serial port, whatever is attached to it" },
	{ "baud", "N", "use this speed only (default: the common ones in turn)" },
	{ "timeout", "DURATION", "wait this long for a port's answer (default 1s)" },
	{ 0 },
};

const struct command scan_command = {
	.name = "scan",
	.summary = "Find modems and print their configuration",
	.details =
		"Asks the ports that are known to be a modem's, or else the PORTs, which may hold\n"
		"wildcards. Ports that are in use are left alone. What it prints can be added to\n"
		"the configuration as it is.\n",
	.operands = "[PORT...]",
	.most_operands = SIZE_MAX,
	.options = options,
	.run = run_scan,
};
