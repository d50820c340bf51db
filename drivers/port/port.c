#include "port/port.h"

#include "base/text.h"
#include "port/device.h"
#include "port/usb_name.h"

#include <string.h>

/* `device` without its "tcp://", "serial:" or "stream:". `*driver` is NULL if it has none. */
static const char *strip_prefix(const char *device, const struct port_driver **driver)
{
	static const struct {
		const char *prefix;
		const struct port_driver *driver;
	} kinds[] = {
		{ "tcp://", &tcp_port },
		{ "serial:", &serial_port },
		{ "stream:", &stream_port },
	};

	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		*driver = kinds[i].driver;
		if (text_starts_with(device, kinds[i].prefix))
			return device + strlen(kinds[i].prefix);
	}
	*driver = NULL;
	return device;
}

/* Where a device that is not on TCP is now. */
static bool locate(const char *name, char path[static PORT_PATH_SIZE], struct fault *why)
{
	struct port_list ports = { 0 };

	if (!is_usb_name(name))
		return device_resolve(name, path, why);
	port_list_matching(&ports, name);

	bool found = ports.count == 1 && device_resolve(ports.entries[0].device, path, why);
	if (!ports.count)
		fault_format(why, "%s is not there; is the modem plugged in?", name);
	else if (ports.count > 1)
		fault_format(
			why,
			"%s fits %zu ports; add the modem's `imei`, which 'smsbridge scan' shows",
			name, ports.count);
	port_list_free(&ports);
	return found;
}

bool port_open(struct port *port, const char *device, const struct port_settings *settings,
               struct deadline by, struct fault *why)
{
	const struct port_driver *driver = NULL;
	const char *name = strip_prefix(device, &driver);
	char path[PORT_PATH_SIZE];

	if (driver != &tcp_port) {
		if (!locate(name, path, why))
			return false;
		name = path;
	}
	if (!driver)
		driver = device_is_uart(name) ? &serial_port : &stream_port;
	port->state = driver->open(name, settings, by, why);
	port->driver = port->state ? driver : NULL;
	return port->state != NULL;
}

static bool is_local(const char *device, char path[static PORT_PATH_SIZE])
{
	const struct port_driver *driver = NULL;
	const char *name = strip_prefix(device, &driver);
	struct fault why;

	return driver != &tcp_port && locate(name, path, &why);
}

bool port_is_shared(const char *device, struct fault *who)
{
	char path[PORT_PATH_SIZE];

	return is_local(device, path) && device_is_shared(path, who);
}

bool port_is_modem_managers(const char *device)
{
	char path[PORT_PATH_SIZE];

	return is_local(device, path) && device_is_modem_managers(path);
}

void port_close(struct port *port)
{
	if (port->driver)
		port->driver->close(port->state);
	*port = (struct port){ 0 };
}

const struct port_entry *port_list_find(const struct port_list *list, uint64_t stamp)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->entries[i].stamp == stamp)
			return &list->entries[i];
	return NULL;
}

void port_list_add(struct port_list *list, const struct port_entry *entry)
{
	if (!entry->stamp || port_list_find(list, entry->stamp))
		return;
	list->entries = memory_grow(list->entries, list->count, &list->capacity, sizeof *entry);
	list->entries[list->count++] = *entry;
}

static void list_fitting(struct port_list *list, const char *usb_name)
{
	struct port_list all = { 0 };

	port_list_system(&all, "");
	for (size_t i = 0; i < all.count; i++)
		if (usb_name_fits(usb_name, &all.entries[i]))
			port_list_add(list, &all.entries[i]);
	port_list_free(&all);
}

void port_list_matching(struct port_list *list, const char *pattern)
{
	const struct port_driver *driver = NULL;
	const char *path = strip_prefix(pattern, &driver);
	size_t first = list->count;
	struct port_entry entry = { .stamp = text_hash(pattern, strlen(pattern)),
		                    .usb_interface = -1 };

	TEXT_COPY(entry.device, pattern);
	if (driver == &tcp_port)
		port_list_add(list, &entry);
	else if (is_usb_name(path))
		list_fitting(list, path);
	else
		device_list_matching(list, pattern, path);
	for (size_t i = first; i < list->count; i++)
		TEXT_COPY(list->entries[i].pattern, pattern);
}

void port_list_free(struct port_list *list)
{
	free(list->entries);
	*list = (struct port_list){ 0 };
}
