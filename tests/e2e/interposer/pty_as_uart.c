/* Preloaded, this lets libserialport open a pty: it fakes the sysfs entry and the modem lines. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The C library's own names are the point here. */
/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,readability-inconsistent-declaration-*) */
int __lxstat(int version, const char *path, struct stat *status);

static bool is_pty_entry(const char *path)
{
	static const char start[] = "/sys/class/tty/pts/";

	return strncmp(path, start, sizeof start - 1) == 0;
}

int lstat(const char *path, struct stat *status)
{
	if (!is_pty_entry(path))
		return fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
	*status = (struct stat){ .st_mode = S_IFLNK };
	return 0;
}

int __lxstat(int version, const char *path, struct stat *status)
{
	(void)version;
	return lstat(path, status);
}

ssize_t readlink(const char *path, char *target, size_t size)
{
	static const char virtual_tty[] = "../../devices/virtual/tty/pts";

	if (!is_pty_entry(path) || size < sizeof virtual_tty)
		return readlinkat(AT_FDCWD, path, target, size);
	memcpy(target, virtual_tty, sizeof virtual_tty);
	return sizeof virtual_tty - 1;
}

int ioctl(int fd, unsigned long request, ...)
{
	va_list arguments;

	va_start(arguments, request);
	void *argument = va_arg(arguments, void *);
	va_end(arguments);

	bool lines = request == TIOCMGET || request == TIOCMSET || request == TIOCMBIS ||
	             request == TIOCMBIC;
	int result = (int)syscall(SYS_ioctl, fd, request, argument);
	if (result == 0 || !lines || errno != ENOTTY)
		return result;
	if (request == TIOCMGET)
		*(int *)argument = TIOCM_CTS | TIOCM_DSR;
	return 0;
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*,readability-inconsistent-declaration-*) */
