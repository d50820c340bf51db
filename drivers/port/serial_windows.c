/*
 * COM ports, opened and set up through libserialport. Reading and writing are ours, because the
 * library's waits cannot be woken. A read stays pending from one call to the next, since
 * cancelling it could lose bytes.
 */
#include "base/windows/system.h"
#include "port/port.h"

#include <libserialport.h>
#include <string.h>

#define CANCEL_TIMEOUT (2 * SECOND)
#define POLL_INTERVAL SECOND /* not every driver ends a pending read when it is unplugged */

struct transfer {
	OVERLAPPED overlapped;
	bool pending;
};

struct com {
	struct sp_port *port;
	HANDLE handle;
	struct transfer reading;
	struct transfer writing;
	char input[512];
	DWORD input_length;
};

/* `doing` follows "cannot" in the fault. */
static bool serial_succeeded(enum sp_return result, const char *doing, struct fault *why)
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

/* Sets all but RTS/CTS flow control. */
static bool serial_configure(struct sp_port *port, const struct port_settings *settings,
                             struct fault *why)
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

static bool explain(const char *name, struct fault *why)
{
	DWORD error = GetLastError();

	if (error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND)
		return fault_set(why, "%s is not there; is the modem plugged in?", name);
	if (error == ERROR_ACCESS_DENIED || error == ERROR_SHARING_VIOLATION || error == ERROR_BUSY)
		return fault_set(why, "port is held by another program or [modem] section: %s",
		                 name);
	return windows_failed(why, "open", name);
}

/* Takes the result of the call that starts it. */
static bool begin(struct transfer *transfer, BOOL result)
{
	transfer->pending = result || GetLastError() == ERROR_IO_PENDING;
	return transfer->pending;
}

static bool has_ended(const struct transfer *transfer, struct waker *waker, struct deadline until)
{
	return wait_for_event(transfer->overlapped.hEvent, waker, until) & WAIT_READ;
}

static bool finish(const struct com *com, struct transfer *transfer, DWORD *length)
{
	transfer->pending = false;
	return GetOverlappedResult(com->handle, &transfer->overlapped, length, FALSE);
}

static void cancel(const struct com *com, struct transfer *transfer)
{
	if (!transfer->pending)
		return;
	CancelIoEx(com->handle, &transfer->overlapped);
	transfer->pending = !has_ended(transfer, NULL, deadline_after(CANCEL_TIMEOUT));
}

static void serial_close(void *port)
{
	struct com *com = port;

	cancel(com, &com->reading);
	cancel(com, &com->writing);
	PurgeComm(com->handle, PURGE_TXCLEAR);
	sp_close(com->port);
	/* A driver that has not let go may yet write to this memory. */
	if (com->reading.pending || com->writing.pending)
		return;
	sp_free_port(com->port);
	CloseHandle(com->reading.overlapped.hEvent);
	CloseHandle(com->writing.overlapped.hEvent);
	free(com);
}

static bool set_up(const struct com *com, const struct port_settings *settings, struct fault *why)
{
	SetCommMask(com->handle, 0); /* ends the wait that the library keeps pending */
	return serial_configure(com->port, settings, why) &&
	       (!settings->rts_cts ||
	        serial_succeeded(sp_set_flowcontrol(com->port, SP_FLOWCONTROL_RTSCTS),
	                         "set flow control", why));
}

static void *serial_open(const char *name, const struct port_settings *settings, struct deadline by,
                         struct fault *why)
{
	struct sp_port *port = NULL;

	(void)by;
	if (sp_get_port_by_name(name, &port) != SP_OK ||
	    sp_open(port, SP_MODE_READ_WRITE) != SP_OK) {
		explain(name, why);
		sp_free_port(port);
		return NULL;
	}

	struct com *com = memory_new(1, sizeof *com);
	com->port = port;
	sp_get_port_handle(port, &com->handle);
	com->reading.overlapped.hEvent = event_new(true);
	com->writing.overlapped.hEvent = event_new(true);
	if (set_up(com, settings, why))
		return com;
	serial_close(com);
	return NULL;
}

/* Asks for what is there, or else for one byte: drivers differ in when they end a longer read. */
static bool keep_reading(struct com *com)
{
	DWORD errors = 0;
	COMSTAT line;

	if (!ClearCommError(com->handle, &errors, &line))
		return false;

	DWORD wanted = (DWORD)least(greatest(line.cbInQue, 1), sizeof com->input);
	return com->reading.pending ||
	       begin(&com->reading,
	             ReadFile(com->handle, com->input, wanted, NULL, &com->reading.overlapped));
}

static bool fill(struct com *com, struct waker *waker, struct deadline until)
{
	unsigned happened = WAIT_NOTHING;

	do {
		if (!keep_reading(com))
			return false;
		happened = wait_for_event(com->reading.overlapped.hEvent, waker,
		                          deadline_sooner(until, deadline_after(POLL_INTERVAL)));
	} while (!happened && !deadline_passed(until));
	return !(happened & WAIT_READ) || finish(com, &com->reading, &com->input_length);
}

static bool serial_read(void *port, void *bytes, size_t size, size_t *length, struct waker *waker,
                        struct deadline until, struct fault *why)
{
	struct com *com = port;

	*length = 0;
	if (!com->input_length && !fill(com, waker, until))
		return windows_failed(why, "read", sp_get_port_name(com->port));
	*length = (size_t)least((int64_t)size, com->input_length);
	memcpy(bytes, com->input, *length);
	com->input_length -= (DWORD)*length;
	memmove(com->input, com->input + *length, com->input_length);
	return true;
}

static bool begin_write(struct com *com, const char *bytes, size_t length, struct fault *why)
{
	if (com->writing.pending)
		return fault_set(why, "the other end takes no more data");
	return begin(&com->writing, WriteFile(com->handle, bytes, (DWORD)length, NULL,
	                                      &com->writing.overlapped)) ||
	       windows_failed(why, "write to", sp_get_port_name(com->port));
}

static bool end_write(struct com *com, size_t length, struct deadline by, struct fault *why)
{
	DWORD written = 0;

	if (!has_ended(&com->writing, NULL, by))
		cancel(com, &com->writing);
	else if (!finish(com, &com->writing, &written))
		return windows_failed(why, "write to", sp_get_port_name(com->port));
	return written == length || fault_set(why, "the other end takes no more data");
}

/*
 * A write that has begun may have reached the modem, however it ends. So the last byte goes
 * alone, and counts as written once it has begun; if it was not, the modem stays silent.
 */
static bool serial_write(void *port, const void *bytes, size_t length, struct deadline by,
                         struct fault *why)
{
	if (!length)
		return true;

	size_t lead = length - 1;
	if (lead && !(begin_write(port, bytes, lead, why) && end_write(port, lead, by, why)))
		return false;
	if (!begin_write(port, (const char *)bytes + lead, 1, why))
		return false;
	end_write(port, 1, deadline_after(greatest(deadline_left(by), SECOND)), why);
	return true;
}

const struct port_driver serial_port = {
	.open = serial_open,
	.read = serial_read,
	.write = serial_write,
	.close = serial_close,
};
