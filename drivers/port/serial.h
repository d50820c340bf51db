/* The use of libserialport that is the same on every system. */
#pragma once

#include "port/port.h"

#include <libserialport.h>

/* `doing` follows "cannot" in the fault. */
bool serial_succeeded(enum sp_return result, const char *doing, struct fault *why);

/* Sets all but RTS/CTS flow control. */
MUST_USE bool serial_configure(struct sp_port *port, const struct port_settings *settings,
                               struct fault *why);
