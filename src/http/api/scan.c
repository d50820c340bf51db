/* Looking for modems, beside those that the service is using. */
#include "modem/scan.h"
#include "base/net.h"
#include "base/text.h"
#include "config/settings.h"
#include "gateway/status.h"
#include "http/reason.h"
#include "http/routes.h"
#include "http/settings/addresses.h"
#include "http/settings/change.h"

#include <pthread.h>
#include <string.h>

#define TCP "tcp://"

enum {
	MOST_NAMED_PORTS = 64
};

static pthread_mutex_t scanning = PTHREAD_MUTEX_INITIALIZER;

static bool take_port(struct request *request, const char *typed, struct port_list *ports)
{
	struct buffer kept = { 0 };
	struct fault why = { "each must be a string of up to 255 bytes" };
	bool allowed = typed && strlen(typed) < PORT_PATH_SIZE &&
	               form_device.read(typed, NULL, &kept, &why) &&
	               address_allow_device(buffer_text(&kept), &why);

	if (allowed) {
		port_list_matching(ports, buffer_text(&kept));
	} else {
		refuse_field(body_of(request), "ports", "%s", why.text);
		give_reason(request, "device_file_only");
	}
	buffer_free(&kept);
	return allowed;
}

static bool take_ports(struct request *request, struct port_list *ports)
{
	const json_t *named = json_object_get(request->body, "ports");
	bool all = false;

	if (!request->body)
		return refuse(request, REFUSE_BAD_REQUEST, "a body is needed, even if it is {}");
	if (!fields_only(body_of(request), "ports all") ||
	    !take_switch(body_of(request), "all", &all))
		return false;
	if (named && (!json_is_array(named) || json_array_size(named) > MOST_NAMED_PORTS))
		return refuse_field(body_of(request), "ports", "it must be a list of up to %d",
		                    MOST_NAMED_PORTS);
	for (size_t i = 0; i < json_array_size(named); i++)
		if (!take_port(request, json_string_value(json_array_get(named, i)), ports))
			return false;
	if (all)
		port_list_system(ports, "");
	else if (!json_array_size(named))
		finder_list_modem_ports(ports, "");
	return true;
}

/* A serial server may drop its client for a new one, so these are known by their address alone. */
static bool is_same_server(const char *first, const char *second)
{
	struct net_address a;
	struct net_address b;
	struct fault why;

	return text_starts_with(first, TCP) && text_starts_with(second, TCP) &&
	       net_parse_address(first + strlen(TCP), -1, &a, &why) &&
	       net_parse_address(second + strlen(TCP), -1, &b, &why) && a.port == b.port &&
	       (text_alike(a.host, b.host) || (net_is_loopback(a.host) && net_is_loopback(b.host)));
}

/* Marks the ports that `device` leads to, and the other ports of the same USB modem. */
static void mark_used(const char *device, const char *name, const struct port_list *ports,
                      const struct port_list *system, const char **users)
{
	struct port_list named = { 0 };

	if (device && *device)
		port_list_matching(&named, device);
	for (size_t i = 0; i < named.count; i++) {
		const struct port_entry *used = port_list_find(system, named.entries[i].stamp);

		for (size_t j = 0; j < ports->count; j++) {
			const struct port_entry *port = &ports->entries[j];

			if (port->stamp == named.entries[i].stamp ||
			    is_same_server(port->device, device) ||
			    (used && finder_is_modem(used) && used->usb_socket[0] &&
			     text_equal(used->usb_socket, port->usb_socket)))
				users[j] = name;
		}
	}
	port_list_free(&named);
}

/* For each port, the name of the modem that has it, or NULL. With an IMEI, `device` may fit many.
 */
static const char **find_users(struct request *request, const struct port_list *ports)
{
	const struct config *config = request->config;
	const char **users = (const char **)memory_new(ports->count + 1, sizeof *users);
	json_t *status = gateway_status(request->api->gateway);
	const json_t *running = json_object_get(status, "modems");
	struct port_list system = { 0 };

	port_list_system(&system, "");
	for (size_t i = 0; i < section_count(&sections[SECTION_MODEM], config); i++) {
		const struct modem_config *modem = &config->modems[i];

		if (modem->device && (!modem->imei || text_starts_with(modem->device, TCP)))
			mark_used(modem->device, modem->name, ports, &system, users);
	}
	for (size_t i = 0; i < json_array_size(running); i++) {
		const json_t *entry = json_array_get(running, i);
		const struct modem_config *modem =
			config_modem(config, json_text_at(entry, "name"));

		if (modem && modem->imei && !text_equal(json_text_at(entry, "state"), "absent"))
			mark_used(json_text_at(entry, "device"), modem->name, ports, &system,
			          users);
	}
	port_list_free(&system);
	json_decref(status);
	return users;
}

static json_t *describe_modem(const struct scanned_port *found)
{
	const struct port_probe *probe = &found->probe;
	json_t *values = json_object();

	if (found->place.device[0])
		json_object_set_new(values, "device", json_word(found->place.device));
	if (found->place.imei[0])
		json_object_set_new(values, "imei", json_word(found->place.imei));
	if (probe->settings.baud != USUAL_BAUD)
		json_object_set_new(values, "baud", json_text("%d", probe->settings.baud));
	return json_pack("{so sb so so so sb so}", "name", json_word(found->name), "configured",
	                 found->configured, "port", json_word(probe->port.device), "model",
	                 json_word(probe->info.model), "imei", json_word(probe->info.imei),
	                 "modem_manager", port_is_modem_managers(probe->port.device), "values",
	                 values);
}

static json_t *describe_port(const char *device, const char *code, const char *detail)
{
	return json_pack("{so ss so}", "port", json_word(device), "code", code, "detail",
	                 json_text("%s", detail));
}

static void scan_free_ports(struct request *request, struct port_list *ports)
{
	const char **users = find_users(request, ports);
	json_t *modems = json_array();
	json_t *others = json_array();
	size_t free_count = 0;

	for (size_t i = 0; i < ports->count; i++)
		if (users[i])
			json_array_append_new(others, describe_port(ports->entries[i].device,
			                                            "in_use", users[i]));
		else
			ports->entries[free_count++] = ports->entries[i];
	ports->count = free_count;

	struct scanned_port *all = modem_scan(ports, 0, SECOND, request->config);
	for (const struct scanned_port *each = all; each < all + ports->count; each++) {
		const struct channel_info *info = &each->probe.info;

		if (each->finding == SCAN_MODEM)
			json_array_append_new(modems, describe_modem(each));
		else if (each->finding == SCAN_NO_ANSWER)
			json_array_append_new(
				others,
				describe_port(each->probe.port.device,
			                      info->state == CHANNEL_ABSENT ? "unopened" : "silent",
			                      info->reason.text));
	}
	free(all);
	free((void *)users);
	answer(request, 200, json_pack("{so so}", "modems", modems, "ports", others));
}

static void post_scan(struct request *request)
{
	struct port_list ports = { 0 };

	if (!request->config->service.allow_editing) {
		refuse_locked(request, "turned_off",
		              &(struct fault){ "scanning is turned off by allow_editing" });
	} else if (pthread_mutex_trylock(&scanning) != 0) {
		refuse(request, REFUSE_BUSY, "another scan is under way");
		advise_retry(request, 5 * SECOND);
	} else {
		if (take_ports(request, &ports))
			scan_free_ports(request, &ports);
		pthread_mutex_unlock(&scanning);
	}
	port_list_free(&ports);
}

const struct route scan_routes[] = {
	{ "POST", API "/scan", ROLE_ADMIN, post_scan, AUDITED },
	{ 0 },
};
