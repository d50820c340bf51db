#include "port/device.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/major.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <termios.h>
#include <unistd.h>

static void explain_refusal(const char *path, struct fault *why)
{
	struct stat status;
	struct group group;
	struct group *found = NULL;
	char names[4096];

	if (stat(path, &status) == 0 && (status.st_mode & S_IWGRP) && getegid() != status.st_gid &&
	    !group_member(status.st_gid) &&
	    getgrgid_r(status.st_gid, &group, names, sizeof names, &found) == 0 && found)
		fault_format(why, "may not open %s: not in group %s; add the service's user to it",
		             path, found->gr_name);
	else
		fault_format(why, "may not open %s: check its owner and mode", path);
}

static void explain(const char *path, int error, struct fault *why)
{
	if (error == ENOENT || error == ENODEV || error == ENXIO)
		fault_format(why, "%s is not there; is the modem plugged in?", path);
	else if (error == EACCES || error == EPERM)
		explain_refusal(path, why);
	else if (error == EBUSY || error == EWOULDBLOCK)
		device_name_holder(path, why);
	else
		fault_format(why, "cannot open %s: %s", path, strerror(error));
}

bool device_resolve(const char *name, char path[static PORT_PATH_SIZE], struct fault *why)
{
	char *real = realpath(name, NULL);
	struct stat status;

	if (!real || stat(real, &status) != 0) {
		explain(name, errno, why);
		free(real);
		return false;
	}
	text_copy(path, PORT_PATH_SIZE, real);
	free(real);
	return S_ISCHR(status.st_mode) || fault_set(why, "%s is not a device", name);
}

bool device_is_uart(const char *path)
{
	char hardware[PORT_PATH_SIZE + 32];

	snprintf(hardware, sizeof hardware, "/sys/class/tty/%s/device", basename(path));
	return file_exists(hardware);
}

static bool is_pty(io_handle handle)
{
	struct stat status;

	return fstat((int)handle, &status) == 0 &&
	       major(status.st_rdev) >= UNIX98_PTY_SLAVE_MAJOR &&
	       major(status.st_rdev) < UNIX98_PTY_SLAVE_MAJOR + UNIX98_PTY_MAJOR_COUNT;
}

/* A pty would stay exclusive after we were killed, since its other end keeps it alive. */
bool device_claim(io_handle handle, const char *path, struct fault *why)
{
	if (flock((int)handle, LOCK_EX | LOCK_NB) != 0) {
		explain(path, errno, why);
		return false;
	}
	if (!is_pty(handle))
		ioctl((int)handle, TIOCEXCL);
	return true;
}

void device_release(io_handle handle)
{
	ioctl((int)handle, TIOCNXCL);
	flock((int)handle, LOCK_UN);
}

/* The system lets root open a terminal that another program has made exclusive. */
static bool is_unclaimed(int fd, const char *path, struct fault *why)
{
	int exclusive = 0;

	if (is_pty(fd) || ioctl(fd, TIOCGEXCL, &exclusive) != 0 || !exclusive)
		return true;
	device_name_holder(path, why);
	return false;
}

io_handle device_open(const char *path, struct fault *why)
{
	int fd = open(path, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0) {
		explain(path, errno, why);
		return NO_HANDLE;
	}
	if (is_unclaimed(fd, path, why) && device_claim(fd, path, why))
		return fd;
	close(fd);
	return NO_HANDLE;
}

void device_make_raw(io_handle handle)
{
	struct termios settings;

	if (tcgetattr((int)handle, &settings) != 0)
		return;
	cfmakeraw(&settings);
	settings.c_cflag |= CLOCAL | CREAD;
	tcsetattr((int)handle, TCSANOW, &settings);
}
