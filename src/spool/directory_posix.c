#include "spool/directory.h"

#include "base/net.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
	READING = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC,
	READS_A_WAIT = 256
};

struct directory {
	char *path;
	int fd;
	int lock;
	int changes;
	struct stat facts;
	bool is_local;
};

static bool failed(struct fault *why, const char *action, const struct directory *directory,
                   const char *name)
{
	return fault_set(why, "cannot %s %s%s%s: %s", action, directory->path, *name ? "/" : "",
	                 name, strerror(errno));
}

/* On other file systems a lease may be refused without cause, or miss a writer on another host. */
static bool is_local(int fd)
{
	static const uint32_t local[] = {
		EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
		F2FS_SUPER_MAGIC, TMPFS_MAGIC,     OVERLAYFS_SUPER_MAGIC
	};
	struct statfs facts;

	if (fstatfs(fd, &facts) != 0)
		return false;
	for (size_t i = 0; i < COUNT_OF(local); i++)
		if ((uint32_t)facts.f_type == local[i])
			return true;
	return false;
}

/* Takes `path`. */
static struct directory *open_at(int parent, const char *name, int flags, char *path,
                                 struct fault *why)
{
	struct directory *directory = memory_new(1, sizeof *directory);

	directory->path = path;
	directory->lock = directory->changes = -1;
	directory->fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags);
	if (directory->fd < 0 || fstat(directory->fd, &directory->facts) != 0) {
		failed(why, "open", directory, "");
		directory_close(directory);
		return NULL;
	}
	directory->is_local = is_local(directory->fd);
	return directory;
}

struct directory *directory_open(const char *path, struct fault *why)
{
	return open_at(AT_FDCWD, path, 0, text_new(path), why);
}

struct directory *directory_open_inner(const struct directory *parent, const char *name,
                                       struct fault *why)
{
	if (mkdirat(parent->fd, name, 0700) != 0 && errno != EEXIST) {
		failed(why, "create", parent, name);
		return NULL;
	}
	return open_at(parent->fd, name, O_NOFOLLOW, text_format("%s/%s", parent->path, name), why);
}

void directory_close(struct directory *directory)
{
	if (!directory)
		return;
	io_close(directory->changes);
	io_close(directory->lock);
	io_close(directory->fd);
	free(directory->path);
	free(directory);
}

const char *directory_path(const struct directory *directory)
{
	return directory->path;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool directory_is_current(const struct directory *directory)
{
	struct stat now;

	return stat(directory->path, &now) == 0 && same_file(&now, &directory->facts);
}

bool directory_same(const struct directory *a, const struct directory *b)
{
	return same_file(&a->facts, &b->facts);
}

/* A file, because NFS locks only what is open for writing. */
bool directory_lock(struct directory *directory, struct fault *why)
{
	directory->lock = openat(directory->fd, "lock", READING | O_RDWR | O_CREAT, 0600);
	if (directory->lock >= 0 && flock(directory->lock, LOCK_EX | LOCK_NB) == 0)
		return true;
	return errno == EWOULDBLOCK
	               ? fault_set(why, "another spool or node is using %s", directory->path)
	               : failed(why, "lock", directory, "");
}

bool directory_list(const struct directory *directory, void (*each)(void *, const char *),
                    void *context, struct fault *why)
{
	int fd = openat(directory->fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *list = fd < 0 ? NULL : fdopendir(fd);

	if (!list) {
		failed(why, "read", directory, "");
		io_close(fd);
		return false;
	}
	errno = 0;
	for (const struct dirent *entry; (entry = readdir(list)); errno = 0)
		each(context, entry->d_name);

	bool listed = !errno || failed(why, "read", directory, "");
	closedir(list);
	return listed;
}

/* Through a link, a user could have us send, or copy, a file that only we may read. */
static bool is_plain(const struct stat *facts, const struct directory *directory, const char *name,
                     struct fault *why)
{
	if (S_ISREG(facts->st_mode) && facts->st_nlink <= 1)
		return true;
	return fault_set(why, "%s/%s is %s", directory->path, name,
	                 S_ISLNK(facts->st_mode)   ? "a symbolic link"
	                 : S_ISREG(facts->st_mode) ? "a hard link to a file that has another name"
	                                           : "not an ordinary file");
}

/* On a network folder, the two times can come from different clocks. */
static bool changed_before_birth(const struct directory *directory, const char *name)
{
	struct statx facts;

	if (!directory->is_local ||
	    statx(directory->fd, name, AT_SYMLINK_NOFOLLOW, STATX_MTIME | STATX_BTIME, &facts) ||
	    !(facts.stx_mask & STATX_BTIME))
		return false;
	return facts.stx_mtime.tv_sec == facts.stx_btime.tv_sec
	               ? facts.stx_mtime.tv_nsec < facts.stx_btime.tv_nsec
	               : facts.stx_mtime.tv_sec < facts.stx_btime.tv_sec;
}

enum entry_kind directory_examine(const struct directory *directory, const char *name,
                                  struct file_stamp *stamp, struct fault *why)
{
	struct stat facts;

	if (fstatat(directory->fd, name, &facts, AT_SYMLINK_NOFOLLOW) != 0) {
		if (errno == ENOENT || errno == ENAMETOOLONG)
			return ENTRY_NONE;
		failed(why, "examine", directory, name);
		return ENTRY_UNUSABLE;
	}
	if (S_ISDIR(facts.st_mode))
		return ENTRY_FOLDER;
	*stamp = (struct file_stamp){ facts.st_ino, facts.st_size,
		                      (int64_t)((uint64_t)facts.st_mtim.tv_sec * 1000000000U +
		                                (uint64_t)facts.st_mtim.tv_nsec),
		                      !(facts.st_mode & S_IROTH),
		                      changed_before_birth(directory, name) };
	return is_plain(&facts, directory, name, why) ? ENTRY_FILE : ENTRY_UNUSABLE;
}

static int open_plain(const struct directory *directory, const char *name, struct fault *why)
{
	int fd = openat(directory->fd, name, READING);
	struct stat facts;

	if (fd < 0 || fstat(fd, &facts) != 0)
		failed(why, "read", directory, name);
	else if (is_plain(&facts, directory, name, why))
		return fd;
	io_close(fd);
	return -1;
}

/*
 * A read lease is refused while anybody has the file open for writing. Only the file's owner may
 * ask. If a writer comes while we hold it, we get a signal, so that is one which does nothing.
 */
static enum file_use ask_for_lease(int fd)
{
	if (fcntl(fd, F_SETSIG, SIGURG) != 0)
		return FILE_USE_UNKNOWN;
	if (fcntl(fd, F_SETLEASE, F_RDLCK) != 0)
		return errno == EAGAIN ? FILE_HAS_WRITER : FILE_USE_UNKNOWN;
	fcntl(fd, F_SETLEASE, F_UNLCK);
	return FILE_HAS_NO_WRITER;
}

static bool is_locked(int fd)
{
	struct flock range = { .l_type = F_RDLCK, .l_whence = SEEK_SET };

	return (flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
	       (fcntl(fd, F_GETLK, &range) == 0 && range.l_type != F_UNLCK);
}

enum file_use directory_probe(const struct directory *directory, const char *name,
                              struct fault *why)
{
	int fd = open_plain(directory, name, why);

	if (fd < 0)
		return FILE_UNREADABLE;

	enum file_use use = is_locked(fd)         ? FILE_HAS_WRITER
	                    : directory->is_local ? ask_for_lease(fd)
	                                          : FILE_USE_UNKNOWN;
	close(fd);
	return use;
}

bool directory_read(const struct directory *directory, const char *name, struct buffer *content,
                    struct fault *why)
{
	int fd = open_plain(directory, name, why);
	char chunk[4096];
	ssize_t length = 0;

	if (fd < 0)
		return false;
	while (!content->overflowed && (length = read(fd, chunk, sizeof chunk)) > 0)
		buffer_add(content, chunk, (size_t)length);
	if (content->overflowed)
		errno = EFBIG;

	bool whole = !length || failed(why, "read", directory, name);
	close(fd);
	return whole;
}

static bool write_all(int fd, const char *bytes, size_t length)
{
	for (ssize_t written = 0; length; bytes += written, length -= (size_t)written)
		if ((written = write(fd, bytes, length)) <= 0)
			return false;
	return true;
}

/*
 * A folder that is closed to others guards its files itself. They are then readable for whoever
 * gets in, because the folder's owner may not be in the group that we can give them.
 */
static mode_t mode_within(mode_t folder, bool is_private)
{
	bool others_read = folder & S_IXOTH ? !is_private && (folder & S_IROTH) : true;

	return 0600 | (folder & 0060) | (others_read ? 0044 : 0);
}

bool directory_write(const struct directory *directory, const char *name,
                     const struct buffer *content, bool is_private, struct fault *why)
{
	unlinkat(directory->fd, name, 0);

	int fd = openat(directory->fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return failed(why, "write in", directory, "");
	/* Either may be refused: by the service's sandbox, or on a share that has no owners. */
	(void)!fchown(fd, (uid_t)-1, directory->facts.st_gid);
	fchmod(fd, mode_within(directory->facts.st_mode, is_private));

	bool written = (write_all(fd, content->bytes, content->length) && fsync(fd) == 0) ||
	               failed(why, "write in", directory, "");
	close(fd);
	if (!written)
		unlinkat(directory->fd, name, 0);
	return written;
}

static int rename_to_free_name(int from, const char *name, int to, const char *new_name)
{
	struct stat facts;

	if (renameat2(from, name, to, new_name, RENAME_NOREPLACE) == 0)
		return 0;
	if (errno != EINVAL) /* as NFS answers */
		return -1;
	if (fstatat(to, new_name, &facts, AT_SYMLINK_NOFOLLOW) != 0)
		return renameat(from, name, to, new_name);
	errno = EEXIST;
	return -1;
}

enum move_outcome directory_move(const struct directory *from, const char *name,
                                 const struct directory *to, const char *new_name, bool replace,
                                 struct fault *why)
{
	if ((replace ? renameat : rename_to_free_name)(from->fd, name, to->fd, new_name) == 0)
		return MOVE_DONE;

	int error = errno;
	fault_format(why, "cannot move %s/%s to %s: %s", from->path, name, to->path,
	             strerror(error));
	return error == ENOENT ? MOVE_NO_SOURCE : error == EEXIST ? MOVE_NAME_IN_USE : MOVE_FAILED;
}

bool directory_delete(const struct directory *directory, const char *name, struct fault *why)
{
	return unlinkat(directory->fd, name, 0) == 0 || errno == ENOENT ||
	       failed(why, "delete", directory, name);
}

bool directory_sync(const struct directory *directory, struct fault *why)
{
	/* A share that cannot sync a folder leaves that to its server. */
	return fsync(directory->fd) == 0 || errno == EINVAL || failed(why, "sync", directory, "");
}

bool directory_watch(struct directory *directory, struct fault *why)
{
	directory->changes = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	return (directory->changes >= 0 &&
	        inotify_add_watch(directory->changes, directory->path,
	                          IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_MOVED_TO |
	                                  IN_MOVED_FROM | IN_DELETE | IN_EXCL_UNLINK) >= 0) ||
	       failed(why, "watch", directory, "");
}

static enum file_change change_of(uint32_t mask)
{
	if (mask & IN_CREATE)
		return CHANGE_APPEARED;
	if (mask & IN_MODIFY)
		return CHANGE_WRITTEN;
	if (mask & IN_CLOSE_WRITE)
		return CHANGE_CLOSED;
	if (mask & IN_MOVED_TO)
		return CHANGE_MOVED_IN;
	return mask & (IN_MOVED_FROM | IN_DELETE) ? CHANGE_REMOVED : CHANGE_MISSED;
}

void directory_wait(struct directory *directory, struct waker *waker, struct deadline until,
                    change_listener *listener, void *context)
{
	alignas(struct inotify_event) char events[8192];
	ssize_t length = 0;

	if (!(wait_for(directory->changes, WAIT_READ, waker, until) & WAIT_READ))
		return;
	for (int reads = 0;
	     reads < READS_A_WAIT && (length = read(directory->changes, events, sizeof events)) > 0;
	     reads++)
		for (const char *at = events; at < events + length;) {
			const struct inotify_event *event = (const void *)at;

			listener(context, change_of(event->mask), event->len ? event->name : "");
			at += sizeof *event + event->len;
		}
}
