#include "cli/scan.h"

#include "base/text.h"
#include "cli/command.h"
#include "modem/identity.h"

enum {
	USUAL_BAUD = 115200
};

static const int speeds[] = { USUAL_BAUD, 9600, 19200, 57600, 38400 };

static bool answered(const struct sighting *sighting)
{
	return sighting->info.state == CHANNEL_STARTING;
}

/* A modem's own USB ports have no speed. */
static bool may_want_other_speed(const struct sighting *sighting)
{
	const struct port_entry *port = &sighting->port;

	return sighting->info.state == CHANNEL_SILENT && !port->is_modem &&
	       !text_starts_with(port->device, "tcp://") &&
	       !profile_knows_usb_port(port->usb_vendor, port->usb_product, port->usb_interface);
}

static void look_again(struct sighting *all, size_t count, int baud, msec patience)
{
	struct sighting *again = memory_new(count + 1, sizeof *again);
	size_t silent = 0;

	for (size_t i = 0; i < count; i++) {
		if (may_want_other_speed(&all[i])) {
			again[silent] = all[i];
			again[silent++].settings.baud = baud;
		}
	}
	finder_look(again, silent, patience);
	for (size_t i = count; i-- > 0;)
		if (may_want_other_speed(&all[i]))
			all[i] = again[--silent];
	free(again);
}

static bool is_further_port(const struct sighting *all, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (identity_same_imei(all[i].info.imei, all[index].info.imei))
			return true;
	return false;
}

static void add_section(struct scan *scan, const struct sighting *sighting)
{
	const struct channel_info *info = &sighting->info;
	char model[4 * sizeof info->model];

	log_escape(model, sizeof model, info->model[0] ? info->model : "unknown model");
	buffer_format(&scan->sections, "%s# %s (%s), IMEI %s\n", scan->modems ? "\n" : "", model,
	              info->family, info->imei[0] ? info->imei : "unknown");
	buffer_format(&scan->sections, "[modem modem%zu]\ndevice = %s\n%s", ++scan->modems,
	              sighting->port.device, scan->more_settings);
	if (sighting->settings.baud != USUAL_BAUD)
		buffer_format(&scan->sections, "baud = %d\n", sighting->settings.baud);
}

void scan_ports(struct scan *scan, const struct port_list *ports)
{
	struct sighting *all = memory_new(ports->count + 1, sizeof *all);

	for (size_t i = 0; i < ports->count; i++)
		all[i] = (struct sighting){ .port = ports->entries[i],
			                    .settings.baud = scan->baud ? scan->baud : USUAL_BAUD };
	finder_look(all, ports->count, scan->patience);
	for (size_t i = 1; i < COUNT_OF(speeds) && !scan->baud; i++)
		look_again(all, ports->count, speeds[i], scan->patience);
	for (size_t i = 0; i < ports->count; i++) {
		if (!answered(&all[i]))
			command_note("%s: %s", all[i].port.device, all[i].info.reason.text);
		else if (is_further_port(all, i))
			command_note("%s: a further port of the modem with IMEI %s",
			             all[i].port.device, all[i].info.imei);
		else
			add_section(scan, &all[i]);
	}
	free(all);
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
	struct scan scan = { .patience = SECOND, .more_settings = "" };
	int64_t baud = 0;

	if (!option_number(call, "baud", 300, 4000000, &baud) ||
	    !option_duration(call, "timeout", &scan.patience))
		return EXIT_USAGE;
	scan.baud = (int)baud;
	list_ports(call, &ports);
	scan_ports(&scan, &ports);
	command_say_lines("", buffer_text(&scan.sections));

	bool any_port = ports.count > 0;
	buffer_free(&scan.sections);
	port_list_free(&ports);
	if (scan.modems)
		return EXIT_DONE;
	if (any_port)
		return command_fail("no modem found");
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
	.details = "Asks the ports that have a known modem's USB id, or else the PORTs, which may "
		   "hold\n"
		   "wildcards. Ports that are in use are left alone.\n",
	.operands = "[PORT...]",
	.most_operands = SIZE_MAX,
	.options = options,
	.run = run_scan,
};
