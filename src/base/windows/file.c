#include "base/file.h"

#include "base/file_system.h"
#include "base/net.h"
#include "base/path.h"
#include "base/text.h"
#include "base/windows/system.h"

#define RENAME_TIMEOUT (3 * SECOND)

bool file_failed(struct fault *why, const char *action, const char *path)
{
	return windows_failed(why, action, path);
}

bool file_exists(const char *path)
{
	wchar_t *wide = wide_path(path);
	bool exists = GetFileAttributesW(wide) != INVALID_FILE_ATTRIBUTES;

	free(wide);
	return exists;
}

/* Copying can keep the creation time, but not the file's number. */
int64_t file_birth(const char *path)
{
	io_handle file = windows_open(path, 0, NULL, OPEN_EXISTING);
	BY_HANDLE_FILE_INFORMATION facts;
	bool known = file != NO_HANDLE && GetFileInformationByHandle((HANDLE)file, &facts);

	io_close(file);
	return known ? (int64_t)((uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow) : 0;
}

FILE *file_stream(const char *path, const char *mode)
{
	wchar_t *wide = wide_path(path);
	wchar_t *wide_mode = wide_from(mode);
	FILE *stream = _wfopen(wide, wide_mode);

	free(wide_mode);
	free(wide);
	return stream;
}

/* A file that is open, as it often is in a virus scanner, cannot be replaced. */
static bool is_in_use(DWORD error)
{
	return error == ERROR_ACCESS_DENIED || error == ERROR_SHARING_VIOLATION;
}

bool file_rename(const char *from, const char *to, struct fault *why)
{
	struct deadline by = deadline_after(RENAME_TIMEOUT);
	wchar_t *wide_old = wide_path(from);
	wchar_t *wide_new = wide_path(to);
	bool moved = false;

	while (!(moved = MoveFileExW(wide_old, wide_new,
	                             MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)) &&
	       is_in_use(GetLastError()) && !deadline_passed(by))
		clock_sleep(20);
	if (!moved)
		windows_failed(why, "rename", from);
	free(wide_old);
	free(wide_new);
	return moved;
}

static io_handle open_private(const char *path, DWORD disposition)
{
	return windows_open(path, GENERIC_READ | GENERIC_WRITE, private_access(false), disposition);
}

io_handle file_create_private(const char *path)
{
	return open_private(path, CREATE_NEW);
}

bool file_sync(io_handle file)
{
	return FlushFileBuffers((HANDLE)file);
}

char *file_follow(const char *path)
{
	wchar_t *wide = wide_path(path);
	bool is_link = GetFileAttributesW(wide) & FILE_ATTRIBUTE_REPARSE_POINT;

	free(wide);
	if (!is_link)
		return text_new(path);

	io_handle file = windows_open(path, 0, NULL, OPEN_EXISTING);
	if (file == NO_HANDLE)
		return NULL;
	wide = memory_new(LONGEST_PATH, sizeof *wide);

	char *target = GetFinalPathNameByHandleW((HANDLE)file, wide, LONGEST_PATH, 0)
	                       ? text_from_wide(wide)
	                       : NULL;
	CloseHandle((HANDLE)file);
	free(wide);
	return target;
}

/* The service can read every private file already. */
void file_share_with_folder(const char *path)
{
	(void)path;
}

void file_remove(const char *path)
{
	wchar_t *wide = wide_path(path);

	DeleteFileW(wide);
	free(wide);
}

io_handle file_open(const char *path, struct fault *why)
{
	io_handle file = open_private(path, OPEN_ALWAYS);

	if (file == NO_HANDLE)
		windows_failed(why, "open", path);
	return file;
}

bool file_overwrite(io_handle file, const void *bytes, size_t length)
{
	OVERLAPPED at_start = { 0 };
	DWORD written = 0;

	return WriteFile((HANDLE)file, bytes, (DWORD)length, &written, &at_start) &&
	       written == length;
}

/* A lock also keeps readers out, so it is on a byte far past the end. */
bool file_lock(io_handle file)
{
	OVERLAPPED place = { .OffsetHigh = 1 };

	return LockFileEx((HANDLE)file, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1,
	                  0, &place);
}

static bool create_with_parents(const char *path, SECURITY_ATTRIBUTES *access, struct fault *why)
{
	char *parent = path_folder(path);
	wchar_t *wide = wide_path(path);
	bool created = file_exists(path) ||
	               ((text_equal(parent, path) || create_with_parents(parent, NULL, why)) &&
	                (CreateDirectoryW(wide, access) || GetLastError() == ERROR_ALREADY_EXISTS ||
	                 windows_failed(why, "create", path)));

	free(wide);
	free(parent);
	return created;
}

bool folder_create(const char *path, struct fault *why)
{
	return create_with_parents(path, private_access(true), why);
}
