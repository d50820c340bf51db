#include "base/file_rewrite.h"

#include "base/file.h"
#include "base/net.h"
#include "base/path.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_LIST "system.posix_acl_access"

static bool failed(struct fault *why, const char *action, const char *path)
{
	return fault_set(why, "cannot %s %s: %s", action, path, strerror(errno));
}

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
		return failed(why, "find", path);

	char *folder = path_folder(real);
	bool good = false;

	if (stat(real, &file) != 0 || access(real, W_OK) != 0)
		failed(why, "write", real);
	else if (stat(folder, &around) != 0 || access(folder, W_OK) != 0)
		failed(why, "write in", folder);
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

static bool replace_like(const char *path, const char *model, const void *bytes, size_t length,
                         struct fault *why)
{
	char *draft = text_format("%s.XXXXXX", path);
	int fd = mkostemp(draft, O_CLOEXEC);
	bool done = (fd >= 0 && file_overwrite(fd, bytes, length)) || failed(why, "write", path);

	done = done && (copy_access(model, fd) || failed(why, "keep the owner and mode of", model));
	done = done && (fsync(fd) == 0 || failed(why, "write", path));
	io_close(fd);
	done = done && file_rename(draft, path, why);
	if (!done && fd >= 0)
		file_remove(draft);
	free(draft);
	return done;
}

bool file_write_beside(const char *path, const char *suffix, const void *bytes, size_t length,
                       struct fault *why)
{
	char *real = realpath(path, NULL);

	if (!real)
		return failed(why, "find", path);

	char *written = text_format("%s%s", real, suffix);
	bool done = replace_like(written, real, bytes, length, why);

	free(written);
	free(real);
	return done;
}
