/*
 * UARTs and USB serial ports, through libserialport. The waiting is ours: the library's cannot be
 * woken, and uses select(), which a large modem bank would overrun.
 */
#include "base/net.h"
#include "port/device.h"

#include <libserialport.h>
#include <termios.h>

static io_handle handle_of(const struct sp_port *port)
{
	int fd = -1;

	sp_get_port_handle(port, &fd);
	return fd;
}

static bool succeeded(enum sp_return result, const char *doing, struct fault *why)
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

/* libserialport puts this flag among the input modes, where it has no effect. */
static bool set_rts_cts(struct sp_port *port, bool on, struct fault *why)
{
	struct termios line;
	int fd = (int)handle_of(port);

	if (tcgetattr(fd, &line) != 0)
		return succeeded(SP_ERR_FAIL, "set flow control", why);
	line.c_cflag = on ? line.c_cflag | CRTSCTS : line.c_cflag & ~CRTSCTS;
	return tcsetattr(fd, TCSANOW, &line) == 0 ||
	       succeeded(SP_ERR_FAIL, "set flow control", why);
}

static bool configure(struct sp_port *port, const struct port_settings *settings, struct fault *why)
{
	enum sp_flowcontrol flow =
		settings->xon_xoff ? SP_FLOWCONTROL_XONXOFF : SP_FLOWCONTROL_NONE;

	if (!succeeded(sp_set_baudrate(port, settings->baud), "set the baud rate", why) ||
	    !succeeded(sp_set_bits(port, 8), "set 8 data bits", why) ||
	    !succeeded(sp_set_parity(port, SP_PARITY_NONE), "turn parity off", why) ||
	    !succeeded(sp_set_stopbits(port, 1), "set 1 stop bit", why) ||
	    !succeeded(sp_set_flowcontrol(port, flow), "set flow control", why))
		return false;
	/* Modems sleep or hold their replies while these are low. Not every port has them. */
	sp_set_dtr(port, SP_DTR_ON);
	sp_set_rts(port, SP_RTS_ON);
	return set_rts_cts(port, settings->rts_cts, why);
}

static void serial_close(void *port)
{
	sp_flush(port, SP_BUF_OUTPUT);
	device_release(handle_of(port));
	sp_close(port);
	sp_free_port(port);
}

static struct sp_port *open_with_library(const char *path, struct fault *why)
{
	struct sp_port *port = NULL;

	if (sp_get_port_by_name(path, &port) != SP_OK) {
		fault_format(why, "%s is no serial port; write stream: before its name", path);
		return NULL;
	}
	if (!succeeded(sp_open(port, SP_MODE_READ_WRITE), "open the port", why)) {
		sp_free_port(port);
		return NULL;
	}
	return port;
}

static void *serial_open(const char *path, const struct port_settings *settings, struct deadline by,
                         struct fault *why)
{
	/* sp_open changes the line's settings, so make sure first that nobody is using it. */
	io_handle trial = device_open(path, why);

	(void)by;
	if (trial == NO_HANDLE)
		return NULL;
	device_release(trial);

	struct sp_port *port = open_with_library(path, why);
	io_close(trial);
	if (!port)
		return NULL;
	if (!device_claim(handle_of(port), path, why)) {
		sp_close(port);
		sp_free_port(port);
		return NULL;
	}
	if (!configure(port, settings, why)) {
		serial_close(port);
		return NULL;
	}
	return port;
}

static bool serial_read(void *port, void *bytes, size_t size, size_t *length, struct waker *waker,
                        struct deadline until, struct fault *why)
{
	*length = 0;
	if (!(wait_for(handle_of(port), WAIT_READ, waker, until) & WAIT_READ))
		return true;

	enum sp_return got = sp_nonblocking_read(port, bytes, size);
	if (got > 0) {
		*length = (size_t)got;
		return true;
	}
	/* A port that was hung up reads as empty for ever, but fails every other call. */
	return succeeded(got, "read", why) && succeeded(sp_input_waiting(port), "read", why);
}

static bool serial_write(void *port, const void *bytes, size_t length, struct deadline by,
                         struct fault *why)
{
	return io_write(handle_of(port), bytes, length, by, why);
}

const struct port_driver serial_port = {
	.open = serial_open,
	.read = serial_read,
	.write = serial_write,
	.close = serial_close,
};
