/* Giving a new file the owner and the rights of the one that it replaces. */
#include "base/file_rewrite.h"
#include "base/file_system.h"
#include "base/path.h"

#include <errno.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_LIST "system.posix_acl_access"

/* A new file gets its folder's group if the folder hands that on. */
static bool can_keep_owner(const struct stat *file, const struct stat *folder)
{
	bool inherits = folder->st_mode & S_ISGID && folder->st_gid == file->st_gid;

	return geteuid() == 0 ||
	       (file->st_uid == geteuid() &&
	        (inherits || file->st_gid == getegid() || group_member(file->st_gid)));
}

bool file_is_rewritable(const char *path, struct fault *why)
{
	char *real = realpath(path, NULL);
	struct stat file;
	struct stat around;

	if (!real)
		return file_failed(why, "find", path);

	char *folder = path_folder(real);
	bool good = false;

	if (stat(real, &file) != 0 || access(real, W_OK) != 0)
		file_failed(why, "write", real);
	else if (stat(folder, &around) != 0 || access(folder, W_OK) != 0)
		file_failed(why, "write in", folder);
	else if (!can_keep_owner(&file, &around))
		fault_format(why, "%s belongs to another user or group than the service's", real);
	else
		good = true;
	free(folder);
	free(real);
	return good;
}

/* Without a list of the model's, the one that the folder has handed down must go. */
static bool copy_access_list(const char *model, int fd)
{
	char *list = memory_new(XATTR_SIZE_MAX, 1);
	ssize_t length = getxattr(model, ACCESS_LIST, list, XATTR_SIZE_MAX);
	bool copied = length > 0 ? fsetxattr(fd, ACCESS_LIST, list, (size_t)length, 0) == 0
	                         : fremovexattr(fd, ACCESS_LIST) == 0 || errno == ENODATA ||
	                                   errno == ENOTSUP;

	free(list);
	return copied;
}

/* The packaged unit forbids chown, so that is called only if it is needed. */
static bool copy_access(const char *model, int fd)
{
	struct stat wanted;
	struct stat found;

	if (stat(model, &wanted) != 0 || fstat(fd, &found) != 0)
		return false;
	if ((found.st_uid != wanted.st_uid || found.st_gid != wanted.st_gid) &&
	    fchown(fd, wanted.st_uid, wanted.st_gid) != 0)
		return false;
	return copy_access_list(model, fd) && fchmod(fd, wanted.st_mode & ACCESSPERMS) == 0;
}

io_handle file_create_like(const char *path, const char *model)
{
	io_handle file = file_create_private(path);

	if (file == NO_HANDLE || copy_access(model, (int)file))
		return file;

	int error = errno;
	close((int)file);
	unlink(path);
	errno = error;
	return NO_HANDLE;
}
