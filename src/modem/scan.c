#include "modem/scan.h"

#include "base/text.h"
#include "modem/identity.h"
#include "modem/scan_place.h"

#include <stdio.h>

static const int speeds[] = { USUAL_BAUD, 9600, 19200, 57600, 38400 };

static bool answered(const struct port_probe *probe)
{
	return probe->info.state == CHANNEL_STARTING;
}

/* A modem's own USB ports have no speed. */
static bool may_want_other_speed(const struct port_probe *probe)
{
	const struct port_entry *port = &probe->port;

	return probe->info.state == CHANNEL_SILENT && !finder_is_modem(port) &&
	       !text_starts_with(port->device, "tcp://");
}

static void probe_again(struct port_probe *all, size_t count, int baud, msec max_wait)
{
	struct port_probe *again = memory_new(count + 1, sizeof *again);
	size_t silent = 0;

	for (size_t i = 0; i < count; i++) {
		if (may_want_other_speed(&all[i])) {
			again[silent] = all[i];
			again[silent++].settings.baud = baud;
		}
	}
	finder_probe(again, silent, max_wait);
	for (size_t i = count; i-- > 0;)
		if (may_want_other_speed(&all[i]))
			all[i] = again[--silent];
	free(again);
}

static bool have_one_imei(const struct port_probe *a, const struct port_probe *b)
{
	return a != b && identity_same_imei(a->info.imei, b->info.imei);
}

/* Copies of a modem may share its IMEI, but not its SIM, nor its USB socket. */
static bool are_told_apart(const struct port_probe *a, const struct port_probe *b)
{
	if (a->info.iccid[0] && b->info.iccid[0])
		return !text_equal(a->info.iccid, b->info.iccid);
	return finder_is_modem(&a->port) && finder_is_modem(&b->port) &&
	       !text_equal(a->port.usb_socket, b->port.usb_socket);
}

static bool is_further_port(const struct port_probe *all, const struct port_probe *this)
{
	for (const struct port_probe *other = all; other < this; other++)
		if (have_one_imei(other, this) && !are_told_apart(other, this))
			return true;
	return false;
}

static bool shares_imei(const struct port_probe *all, size_t count, const struct port_probe *this)
{
	for (size_t i = 0; i < count; i++)
		if (have_one_imei(&all[i], this) && are_told_apart(&all[i], this))
			return true;
	return false;
}

/* A port that was named by its path gets what the system knows of it. */
static struct port_entry with_facts(const struct port_entry *port, const struct port_list *system)
{
	const struct port_entry *listed = port_list_find(system, port->stamp);
	struct port_entry entry = listed ? *listed : *port;

	TEXT_COPY(entry.device, port->device);
	return entry;
}

static void name_modem(struct scanned_port *found, const struct config *config,
                       const struct port_list *system, size_t *last_number)
{
	const char *taken = scan_configured_name(config, &found->probe, system);

	found->configured = taken != NULL;
	TEXT_COPY(found->name, taken);
	if (taken)
		return;
	do
		snprintf(found->name, sizeof found->name, "modem%zu", ++*last_number);
	while (config && (config_modem(config, found->name) || config_group(config, found->name)));
}

struct scanned_port *modem_scan(const struct port_list *ports, int baud, msec max_wait,
                                const struct config *config)
{
	struct port_probe *all = memory_new(ports->count + 1, sizeof *all);
	struct scanned_port *results = memory_new(ports->count + 1, sizeof *results);
	struct port_list system = { 0 };
	size_t last_number = 0;

	port_list_system(&system, "");
	for (size_t i = 0; i < ports->count; i++)
		all[i] = (struct port_probe){ .port = with_facts(&ports->entries[i], &system),
			                      .settings.baud = baud ? baud : USUAL_BAUD,
			                      .in_full = true };
	finder_probe(all, ports->count, max_wait);
	for (size_t i = 1; i < COUNT_OF(speeds) && !baud; i++)
		probe_again(all, ports->count, speeds[i], max_wait);
	for (size_t i = 0; i < ports->count; i++) {
		struct scanned_port *found = &results[i];

		found->probe = all[i];
		if (!answered(&all[i])) {
			found->finding = SCAN_NO_ANSWER;
		} else if (is_further_port(all, &all[i])) {
			found->finding = SCAN_FURTHER_PORT;
		} else {
			found->shares_imei = shares_imei(all, ports->count, &all[i]);
			found->place = scan_place_of(
				&all[i], all[i].info.imei[0] && !found->shares_imei, &system);
			name_modem(found, config, &system, &last_number);
		}
	}
	port_list_free(&system);
	free(all);
	return results;
}
