/* What the port drivers need from the operating system. */
#pragma once

#include "port/port.h"

/* Leaves out an entry without a stamp, and one that the list has. */
void port_list_add(struct port_list *list, const struct port_entry *entry);
/* `path` is the end of `pattern`; what comes before it is put before each name. */
void device_list_matching(struct port_list *list, const char *pattern, const char *path);

/* Follows links. */
MUST_USE bool device_resolve(const char *name, char path[static PORT_PATH_SIZE], struct fault *why);
bool device_is_uart(const char *path);

/* Opens a device and keeps others out, changing none of its settings. NO_HANDLE on failure. */
io_handle device_open(const char *path, struct fault *why);
/* Drops what has not been sent. */
void device_close(io_handle handle);

/*
 * Makes a terminal pass bytes untouched, and gives it `settings` unless they are NULL. What the
 * device refuses is left as it was: many a modem's port has no speed and no control lines.
 */
void device_set_line(io_handle handle, const struct port_settings *settings);
/* For a speed that has no name in termios. */
void device_set_odd_speed(io_handle handle, int baud);

/* Says who holds the device, as far as the system lets us see. */
void device_name_holder(const char *path, struct fault *why);
/* True, saying whose it is, if a living process has a lock file for the device. */
bool device_has_lock_file(const char *path, struct fault *why);
bool device_is_modem_managers(const char *path);
bool device_is_shared(const char *path, struct fault *who);
