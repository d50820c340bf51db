/*
 * UARTs and USB serial ports, through libserialport. The waiting is ours: the library's cannot be
 * woken, and uses select(), which a large modem bank would overrun.
 */
#include "base/net.h"
#include "port/device.h"
#include "port/serial.h"

#include <termios.h>

static io_handle handle_of(const struct sp_port *port)
{
	int fd = -1;

	sp_get_port_handle(port, &fd);
	return fd;
}

/* libserialport puts this flag among the input modes, where it has no effect. */
static bool set_rts_cts(struct sp_port *port, bool on, struct fault *why)
{
	struct termios line;
	int fd = (int)handle_of(port);

	if (tcgetattr(fd, &line) != 0)
		return serial_succeeded(SP_ERR_FAIL, "set flow control", why);
	line.c_cflag = on ? line.c_cflag | CRTSCTS : line.c_cflag & ~CRTSCTS;
	return tcsetattr(fd, TCSANOW, &line) == 0 ||
	       serial_succeeded(SP_ERR_FAIL, "set flow control", why);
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
	if (!serial_succeeded(sp_open(port, SP_MODE_READ_WRITE), "open the port", why)) {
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
	if (!serial_configure(port, settings, why) || !set_rts_cts(port, settings->rts_cts, why)) {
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
	return serial_succeeded(got, "read", why) &&
	       serial_succeeded(sp_input_waiting(port), "read", why);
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
