#include "base/file.h"

#include "base/file_system.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_failed(struct fault *why, const char *action, const char *path)
{
	return fault_set(why, "cannot %s %s: %s", action, path, strerror(errno));
}

bool file_exists(const char *path)
{
	return access(path, F_OK) == 0;
}

int64_t file_birth(const char *path)
{
	struct statx facts;

	if (statx(AT_FDCWD, path, 0, STATX_BTIME, &facts) != 0 || !(facts.stx_mask & STATX_BTIME))
		return 0;
	return facts.stx_btime.tv_sec * 1000000 + facts.stx_btime.tv_nsec / 1000;
}

FILE *file_stream(const char *path, const char *mode)
{
	char private_mode[8];

	snprintf(private_mode, sizeof private_mode, "%se", mode);
	return fopen(path, private_mode);
}

static void sync_folder_of(const char *path)
{
	char *copy = text_new(path);
	int fd = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
	free(copy);
}

bool file_rename(const char *from, const char *to, struct fault *why)
{
	if (rename(from, to) != 0)
		return file_failed(why, "rename", from);
	sync_folder_of(to);
	return true;
}

io_handle file_create_private(const char *path)
{
	return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

bool file_sync(io_handle file)
{
	return fsync((int)file) == 0;
}

char *file_follow(const char *path)
{
	return realpath(path, NULL);
}

void file_share_with_folder(const char *path)
{
	char *copy = text_new(path);
	struct stat folder;

	if (stat(dirname(copy), &folder) == 0 && folder.st_mode & S_ISGID)
		chmod(path, 0640);
	free(copy);
}

void file_remove(const char *path)
{
	unlink(path);
}

io_handle file_open(const char *path, struct fault *why)
{
	int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);

	if (fd < 0)
		file_failed(why, "open", path);
	return fd;
}

bool file_overwrite(io_handle file, const void *bytes, size_t length)
{
	return pwrite((int)file, bytes, length, 0) == (ssize_t)length;
}

bool file_lock(io_handle file)
{
	return flock((int)file, LOCK_EX | LOCK_NB) == 0;
}

bool folder_create(const char *path, struct fault *why)
{
	char *parent = text_new(path);

	for (char *slash = strchr(parent, '/'); slash; slash = strchr(slash + 1, '/')) {
		if (!slash[strspn(slash, "/")])
			break;
		*slash = '\0';
		mkdir(parent, 0755); /* a failure shows below */
		*slash = '/';
	}
	free(parent);
	if (mkdir(path, 0700) == 0)
		sync_folder_of(path);
	else if (errno != EEXIST)
		return file_failed(why, "create", path);
	return true;
}
