#include "port/port.h"

#include "base/text.h"
#include "port/device.h"

#include <string.h>

const char *port_strip_prefix(const char *device, const struct port_driver **driver)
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

bool port_open(struct port *port, const char *device, const struct port_settings *settings,
               struct deadline by, struct fault *why)
{
	const struct port_driver *driver = NULL;
	const char *name = port_strip_prefix(device, &driver);
	char path[PORT_PATH_SIZE];

	if (driver != &tcp_port) {
		if (!device_resolve(name, path, why))
			return false;
		name = path;
	}
	if (!driver)
		driver = device_is_uart(name) ? &serial_port : &stream_port;
	port->state = driver->open(name, settings, by, why);
	port->driver = port->state ? driver : NULL;
	return port->state != NULL;
}

void port_close(struct port *port)
{
	if (port->driver)
		port->driver->close(port->state);
	*port = (struct port){ 0 };
}

struct port_entry *port_list_find(const struct port_list *list, uint64_t stamp)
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

void port_list_matching(struct port_list *list, const char *pattern)
{
	const struct port_driver *driver = NULL;
	const char *path = port_strip_prefix(pattern, &driver);
	struct port_entry entry = { .stamp = text_hash(pattern, strlen(pattern)),
		                    .usb_interface = -1 };

	TEXT_COPY(entry.device, pattern);
	if (driver == &tcp_port)
		port_list_add(list, &entry);
	else
		device_list_matching(list, pattern, path);
}

void port_list_free(struct port_list *list)
{
	free(list->entries);
	*list = (struct port_list){ 0 };
}
