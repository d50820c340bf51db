#include "spool/directory.h"

#include "base/text.h"
#include "base/windows/system.h"

#include <wchar.h>

enum {
	SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
	AS_IT_IS = FILE_FLAG_OPEN_REPARSE_POINT | FILE_FLAG_BACKUP_SEMANTICS,
	CHANGES_SIZE = 64 << 10 /* the most that a network folder takes */
};

struct directory {
	char *path;
	HANDLE handle; /* not shared for deleting, so that nobody can put a link in its place */
	HANDLE lock;
	BY_HANDLE_FILE_INFORMATION facts;
	OVERLAPPED reading;
	DWORD *changes;
	bool is_reading;
};

static wchar_t *path_of(const struct directory *directory, const char *name)
{
	char *path = text_format("%s\\%s", directory->path, name);
	wchar_t *wide = wide_path(path);

	free(path);
	return wide;
}

/* Leaves GetLastError as it is. */
static bool failed(struct fault *why, const char *action, const struct directory *directory,
                   const char *name)
{
	DWORD error = GetLastError();

	fault_format(why, "cannot %s %s%s%s: %s", action, directory->path, *name ? "\\" : "", name,
	             windows_reason(error).text);
	SetLastError(error);
	return false;
}

static void free_keeping_error(void *memory)
{
	DWORD error = GetLastError();

	free(memory);
	SetLastError(error);
}

static HANDLE open_path(wchar_t *path, DWORD access, DWORD sharing, DWORD creation, DWORD flags)
{
	HANDLE file = CreateFileW(path, access, sharing, NULL, creation, flags, NULL);

	free_keeping_error(path);
	return file == INVALID_HANDLE_VALUE ? NULL : file;
}

static bool is_absent(DWORD error)
{
	return error == ERROR_FILE_NOT_FOUND || error == ERROR_INVALID_NAME;
}

/* Takes `path`. */
static struct directory *open_folder(char *path, DWORD flags, struct fault *why)
{
	struct directory *directory = memory_new(1, sizeof *directory);

	directory->path = path;
	directory->handle = open_path(wide_path(path), FILE_LIST_DIRECTORY | FILE_READ_ATTRIBUTES,
	                              FILE_SHARE_READ | FILE_SHARE_WRITE, OPEN_EXISTING,
	                              FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OVERLAPPED | flags);
	if (!directory->handle || !GetFileInformationByHandle(directory->handle, &directory->facts))
		failed(why, "open", directory, "");
	else if (!(directory->facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) ||
	         (flags && directory->facts.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT))
		fault_format(why, "%s is not an ordinary folder", path);
	else
		return directory;
	directory_close(directory);
	return NULL;
}

struct directory *directory_open(const char *path, struct fault *why)
{
	return open_folder(text_new(path), 0, why);
}

struct directory *directory_open_inner(const struct directory *parent, const char *name,
                                       struct fault *why)
{
	wchar_t *path = path_of(parent, name);
	bool exists = CreateDirectoryW(path, private_access(true)) ||
	              GetLastError() == ERROR_ALREADY_EXISTS || failed(why, "create", parent, name);

	free(path);
	return exists ? open_folder(text_format("%s\\%s", parent->path, name),
	                            FILE_FLAG_OPEN_REPARSE_POINT, why)
	              : NULL;
}

void directory_close(struct directory *directory)
{
	DWORD length = 0;

	if (!directory)
		return;
	if (directory->is_reading) {
		CancelIoEx(directory->handle, &directory->reading);
		GetOverlappedResult(directory->handle, &directory->reading, &length, TRUE);
	}

	HANDLE handles[] = { directory->reading.hEvent, directory->lock, directory->handle };
	for (size_t i = 0; i < COUNT_OF(handles); i++)
		if (handles[i])
			CloseHandle(handles[i]);
	free(directory->changes);
	free(directory->path);
	free(directory);
}

const char *directory_path(const struct directory *directory)
{
	return directory->path;
}

static uint64_t identity_of(const BY_HANDLE_FILE_INFORMATION *facts)
{
	return (uint64_t)facts->nFileIndexHigh << 32 | facts->nFileIndexLow;
}

/* It cannot be moved while it is open, but the connection to its server can break. */
bool directory_is_current(const struct directory *directory)
{
	BY_HANDLE_FILE_INFORMATION facts;

	return GetFileInformationByHandle(directory->handle, &facts);
}

bool directory_same(const struct directory *a, const struct directory *b)
{
	return a->facts.dwVolumeSerialNumber == b->facts.dwVolumeSerialNumber &&
	       identity_of(&a->facts) && identity_of(&a->facts) == identity_of(&b->facts);
}

bool directory_lock(struct directory *directory, struct fault *why)
{
	directory->lock = open_path(path_of(directory, "lock"), GENERIC_WRITE, 0, OPEN_ALWAYS,
	                            FILE_FLAG_OPEN_REPARSE_POINT);
	if (directory->lock)
		return true;
	return GetLastError() == ERROR_SHARING_VIOLATION
	               ? fault_set(why, "another spool or node is using %s", directory->path)
	               : failed(why, "lock", directory, "");
}

bool directory_list(const struct directory *directory, void (*each)(void *, const char *),
                    void *context, struct fault *why)
{
	wchar_t *pattern = path_of(directory, "*");
	WIN32_FIND_DATAW entry;
	HANDLE list = FindFirstFileW(pattern, &entry);

	free_keeping_error(pattern);
	if (list == INVALID_HANDLE_VALUE)
		return GetLastError() == ERROR_FILE_NOT_FOUND || failed(why, "read", directory, "");
	do {
		char *name = text_from_wide(entry.cFileName);

		each(context, name);
		free(name);
	} while (FindNextFileW(list, &entry));

	bool listed = GetLastError() == ERROR_NO_MORE_FILES || failed(why, "read", directory, "");
	FindClose(list);
	return listed;
}

static enum entry_kind examine_open(HANDLE file, const struct directory *directory,
                                    const char *name, struct file_stamp *stamp, struct fault *why)
{
	BY_HANDLE_FILE_INFORMATION facts;

	if (!GetFileInformationByHandle(file, &facts)) {
		failed(why, "examine", directory, name);
		return ENTRY_UNUSABLE;
	}
	if (facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)
		return ENTRY_FOLDER;
	/* No identity: on FAT that changes with the name. */
	*stamp = (struct file_stamp){
		.size = (int64_t)((uint64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow),
		.modified = (int64_t)((uint64_t)facts.ftLastWriteTime.dwHighDateTime << 32 |
		                      facts.ftLastWriteTime.dwLowDateTime)
	};
	if (!(facts.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) && facts.nNumberOfLinks <= 1)
		return ENTRY_FILE;
	fault_format(why, "%s\\%s is a link", directory->path, name);
	return ENTRY_UNUSABLE;
}

enum entry_kind directory_examine(const struct directory *directory, const char *name,
                                  struct file_stamp *stamp, struct fault *why)
{
	HANDLE file = open_path(path_of(directory, name), FILE_READ_ATTRIBUTES, SHARE_ALL,
	                        OPEN_EXISTING, AS_IT_IS);

	if (!file) {
		failed(why, "examine", directory, name);
		return is_absent(GetLastError()) ? ENTRY_NONE : ENTRY_UNUSABLE;
	}

	enum entry_kind kind = examine_open(file, directory, name, stamp, why);
	CloseHandle(file);
	return kind;
}

/* This fails while anybody, on any host, has the file open for writing. */
static HANDLE open_to_read(const struct directory *directory, const char *name, struct fault *why)
{
	HANDLE file = open_path(path_of(directory, name), GENERIC_READ,
	                        FILE_SHARE_READ | FILE_SHARE_DELETE, OPEN_EXISTING, AS_IT_IS);

	if (!file)
		failed(why, "read", directory, name);
	return file;
}

enum file_use directory_probe(const struct directory *directory, const char *name,
                              struct fault *why)
{
	HANDLE file = open_to_read(directory, name, why);

	if (!file)
		return GetLastError() == ERROR_SHARING_VIOLATION ? FILE_HAS_WRITER
		                                                 : FILE_UNREADABLE;
	CloseHandle(file);
	return FILE_HAS_NO_WRITER;
}

static bool read_all(HANDLE file, struct buffer *content)
{
	char chunk[4096];
	DWORD length = 0;

	while (ReadFile(file, chunk, sizeof chunk, &length, NULL)) {
		if (!length)
			return true;
		buffer_add(content, chunk, length);
		if (content->overflowed) {
			SetLastError(ERROR_FILE_TOO_LARGE);
			break;
		}
	}
	return false;
}

bool directory_read(const struct directory *directory, const char *name, struct buffer *content,
                    struct fault *why)
{
	HANDLE file = open_to_read(directory, name, why);
	struct file_stamp stamp;

	if (!file)
		return false;

	bool whole = examine_open(file, directory, name, &stamp, why) != ENTRY_UNUSABLE &&
	             (read_all(file, content) || failed(why, "read", directory, name));
	CloseHandle(file);
	return whole;
}

bool directory_write(const struct directory *directory, const char *name,
                     const struct buffer *content, bool is_private, struct fault *why)
{
	struct fault ignored;
	DWORD length = 0;

	(void)is_private; /* the folder hands on its rights */
	if (!directory_delete(directory, name, why))
		return false;

	HANDLE file = open_path(path_of(directory, name), GENERIC_WRITE, 0, CREATE_NEW,
	                        FILE_FLAG_OPEN_REPARSE_POINT);
	if (!file)
		return failed(why, "write in", directory, "");

	bool written =
		(WriteFile(file, buffer_text(content), (DWORD)content->length, &length, NULL) &&
	         FlushFileBuffers(file)) ||
		failed(why, "write in", directory, "");
	CloseHandle(file);
	if (!written)
		(void)!directory_delete(directory, name, &ignored);
	return written;
}

enum move_outcome directory_move(const struct directory *from, const char *name,
                                 const struct directory *to, const char *new_name, bool replace,
                                 struct fault *why)
{
	wchar_t *source = path_of(from, name);
	wchar_t *target = path_of(to, new_name);
	bool moved = MoveFileExW(
		source, target, MOVEFILE_WRITE_THROUGH | (replace ? MOVEFILE_REPLACE_EXISTING : 0));
	DWORD error = GetLastError();

	free(source);
	free(target);
	if (moved)
		return MOVE_DONE;
	fault_format(why, "cannot move %s\\%s to %s: %s", from->path, name, to->path,
	             windows_reason(error).text);
	if (error == ERROR_ALREADY_EXISTS || error == ERROR_FILE_EXISTS)
		return MOVE_NAME_IN_USE;
	return error == ERROR_FILE_NOT_FOUND ? MOVE_NO_SOURCE : MOVE_FAILED;
}

bool directory_delete(const struct directory *directory, const char *name, struct fault *why)
{
	wchar_t *path = path_of(directory, name);
	bool deleted = DeleteFileW(path) || is_absent(GetLastError()) ||
	               /* It may be marked read-only. */
	               (SetFileAttributesW(path, FILE_ATTRIBUTE_NORMAL) && DeleteFileW(path)) ||
	               failed(why, "delete", directory, name);

	free(path);
	return deleted;
}

/* Each move is written through. */
bool directory_sync(const struct directory *directory, struct fault *why)
{
	(void)directory;
	(void)why;
	return true;
}

static bool ask_for_changes(struct directory *directory)
{
	ResetEvent(directory->reading.hEvent);
	directory->is_reading =
		ReadDirectoryChangesW(directory->handle, directory->changes, CHANGES_SIZE, FALSE,
	                              FILE_NOTIFY_CHANGE_FILE_NAME | FILE_NOTIFY_CHANGE_SIZE |
	                                      FILE_NOTIFY_CHANGE_LAST_WRITE,
	                              NULL, &directory->reading, NULL);
	return directory->is_reading;
}

bool directory_watch(struct directory *directory, struct fault *why)
{
	directory->changes = memory_new(CHANGES_SIZE, 1);
	directory->reading.hEvent = event_new(true);
	return ask_for_changes(directory) || failed(why, "watch", directory, "");
}

/* Windows does not tell of a close, and a move from another folder looks like a new file. */
static enum file_change change_of(DWORD action)
{
	if (action == FILE_ACTION_RENAMED_NEW_NAME)
		return CHANGE_MOVED_IN;
	return action == FILE_ACTION_REMOVED || action == FILE_ACTION_RENAMED_OLD_NAME
	               ? CHANGE_REMOVED
	               : CHANGE_APPEARED;
}

static void tell_changes(const char *at, change_listener *listener, void *context)
{
	for (DWORD step = 1; step; at += step) {
		const FILE_NOTIFY_INFORMATION *change = (const void *)at;
		size_t length = change->FileNameLength / sizeof(wchar_t);
		wchar_t *wide = memory_new(length + 1, sizeof *wide);
		char *name = text_from_wide(wmemcpy(wide, change->FileName, length));

		listener(context, change_of(change->Action), name);
		free(name);
		free(wide);
		step = change->NextEntryOffset;
	}
}

void directory_wait(struct directory *directory, struct waker *waker, struct deadline until,
                    change_listener *listener, void *context)
{
	HANDLE event = directory->is_reading ? directory->reading.hEvent : NULL;
	DWORD length = 0;

	if (!(wait_for_event(event, waker, until) & WAIT_READ))
		return;
	directory->is_reading = false;

	bool works = GetOverlappedResult(directory->handle, &directory->reading, &length, FALSE) ||
	             GetLastError() == ERROR_NOTIFY_ENUM_DIR;
	if (works && length)
		tell_changes((const char *)directory->changes, listener, context);
	else
		listener(context, CHANGE_MISSED, "");
	if (works)
		ask_for_changes(directory);
}
