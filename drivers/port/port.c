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

void port_list_free(struct port_list *list)
{
	free(list->entries);
	*list = (struct port_list){ 0 };
}
