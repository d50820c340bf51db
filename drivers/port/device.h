/* What the port drivers need from the operating system. */
#pragma once

#include "port/port.h"

/* `device` without its "tcp://", "serial:" or "stream:". `*driver` is NULL if it has none. */
const char *port_strip_prefix(const char *device, const struct port_driver **driver);

struct port_entry *port_list_find(const struct port_list *list, uint64_t stamp);
/* Leaves out an entry without a stamp, and one that the list has. */
void port_list_add(struct port_list *list, const struct port_entry *entry);
/* `path` is the end of `pattern`; what comes before it is put before each name. */
void device_list_matching(struct port_list *list, const char *pattern, const char *path);

/* Follows links. */
MUST_USE bool device_resolve(const char *name, char path[static PORT_PATH_SIZE], struct fault *why);
bool device_is_uart(const char *path);

/* Opens and claims a device, changing none of its settings. NO_HANDLE on failure. */
io_handle device_open(const char *path, struct fault *why);

/* Keeps others out until device_release, or until the handle is closed. */
MUST_USE bool device_claim(io_handle handle, const char *path, struct fault *why);
void device_release(io_handle handle);

/* Makes a terminal pass bytes untouched. Does nothing to other devices. */
void device_make_raw(io_handle handle);

/* Says who holds the device, as far as the system lets us see. */
void device_name_holder(const char *path, struct fault *why);
