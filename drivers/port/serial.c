#include "port/serial.h"

bool serial_succeeded(enum sp_return result, const char *doing, struct fault *why)
{
	if (result >= SP_OK)
		return true;
	if (result != SP_ERR_FAIL)
		return fault_set(why, "cannot %s: the port does not support it", doing);

	char *message = sp_last_error_message();
	fault_format(why, "cannot %s: %s", doing, message);
	sp_free_error_message(message);
	return false;
}

bool serial_configure(struct sp_port *port, const struct port_settings *settings, struct fault *why)
{
	enum sp_flowcontrol flow =
		settings->xon_xoff ? SP_FLOWCONTROL_XONXOFF : SP_FLOWCONTROL_NONE;

	if (!serial_succeeded(sp_set_baudrate(port, settings->baud), "set the baud rate", why) ||
	    !serial_succeeded(sp_set_bits(port, 8), "set 8 data bits", why) ||
	    !serial_succeeded(sp_set_parity(port, SP_PARITY_NONE), "turn parity off", why) ||
	    !serial_succeeded(sp_set_stopbits(port, 1), "set 1 stop bit", why) ||
	    !serial_succeeded(sp_set_flowcontrol(port, flow), "set flow control", why))
		return false;
	/* Modems sleep or hold their replies while these are low. Not every port has them. */
	sp_set_dtr(port, SP_DTR_ON);
	sp_set_rts(port, SP_RTS_ON);
	return true;
}
