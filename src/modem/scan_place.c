#include "modem/scan_place.h"

#include "base/text.h"
#include "config/settings.h"
#include "modem/identity.h"
#include "port/usb_name.h"

#include <stdio.h>
#include <string.h>

/* Some modems leave out the last digit, which is Luhn's check of the others (TS 23.003 annex B). */
static void complete_imei(char imei[static IMEI_BODY + 2])
{
	int sum = 0;

	if (strlen(imei) != IMEI_BODY)
		return;
	for (size_t i = 0; i < IMEI_BODY; i++) {
		int weighted = (imei[i] - '0') * (i % 2 ? 2 : 1);

		sum += weighted / 10 + weighted % 10;
	}
	snprintf(imei + IMEI_BODY, 2, "%d", (10 - sum % 10) % 10);
}

/* A path that was typed starts from the current folder, and not from the file's. */
static void set_device(struct modem_place *place, const char *typed)
{
	struct buffer kept = { 0 };
	struct fault why;

	TEXT_COPY(place->device,
	          form_device.read(typed, NULL, &kept, &why) ? buffer_text(&kept) : typed);
	buffer_free(&kept);
}

/*
 * The service sends AT commands to every port that fits. So a modem's own port is named by its
 * kind, but an adapter, of which another may lead to anything, by itself.
 */
struct modem_place scan_place_of(const struct port_probe *probe, bool imei_is_its_own,
                                 const struct port_list *system)
{
	const struct port_entry *port = &probe->port;
	enum usb_reach reach = finder_is_modem(port) ? USB_ANY_OF_ITS_KIND : USB_THIS_DEVICE;
	bool listed = port_list_find(system, port->stamp);
	struct modem_place place = { 0 };

	if (usb_name_make(port, system, imei_is_its_own ? reach : USB_THIS_SOCKET, place.device)) {
		TEXT_COPY(place.imei, imei_is_its_own ? probe->info.imei : "");
	} else if (!imei_is_its_own || text_starts_with(port->device, "tcp://") ||
	           (listed && !port->is_modem)) {
		set_device(&place, port->device);
	} else {
		if (!listed)
			set_device(&place, port->pattern);
		TEXT_COPY(place.imei, probe->info.imei);
	}
	complete_imei(place.imei);
	return place;
}

static bool leads_to(const char *device, const struct port_entry *port,
                     const struct port_list *system)
{
	struct port_list named = { 0 };

	port_list_matching(&named, device);

	bool leads = port_list_find(&named, port->stamp);
	for (size_t i = 0; i < named.count && finder_is_modem(port) && port->usb_socket[0]; i++) {
		const struct port_entry *other = port_list_find(system, named.entries[i].stamp);

		leads |= other && text_equal(other->usb_socket, port->usb_socket);
	}
	port_list_free(&named);
	return leads;
}

const char *scan_configured_name(const struct config *config, const struct port_probe *probe,
                                 const struct port_list *system)
{
	for (size_t i = 0; config && i < section_count(&sections[SECTION_MODEM], config); i++) {
		const struct modem_config *modem = &config->modems[i];

		if (modem->imei ? identity_same_imei(probe->info.imei, modem->imei)
		                : leads_to(modem->device, &probe->port, system))
			return modem->name;
	}
	return NULL;
}
