#include "base/file_rewrite.h"

#include "base/file.h"
#include "base/net.h"
#include "base/path.h"
#include "base/text.h"
#include "base/windows/system.h"

#include <aclapi.h>
#include <sodium.h>

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

static io_handle open_file(const char *path, DWORD rights, SECURITY_ATTRIBUTES *access,
                           DWORD disposition)
{
	wchar_t *wide = wide_path(path);
	HANDLE file = CreateFileW(wide, rights, SHARE_ALL, access, disposition,
	                          FILE_ATTRIBUTE_NORMAL, NULL);
	DWORD error = GetLastError();

	free(wide);
	SetLastError(error);
	return (io_handle)file;
}

bool file_is_rewritable(const char *path, struct fault *why)
{
	io_handle file = open_file(path, GENERIC_WRITE, NULL, OPEN_EXISTING);

	if (file == NO_HANDLE)
		return windows_failed(why, "write", path);
	io_close(file);

	char *folder = path_folder(path);
	bool usable = folder_is_usable(folder, why);

	free(folder);
	return usable;
}

static io_handle create_like(const char *path, const char *model, SECURITY_INFORMATION parts)
{
	SECURITY_ATTRIBUTES access = { .nLength = sizeof access };
	wchar_t *wide = wide_path(model);
	DWORD error = GetNamedSecurityInfoW(wide, SE_FILE_OBJECT, parts, NULL, NULL, NULL, NULL,
	                                    &access.lpSecurityDescriptor);
	io_handle file = NO_HANDLE;

	if (!error) {
		file = open_file(path, GENERIC_WRITE, &access, CREATE_NEW);
		error = GetLastError();
		LocalFree(access.lpSecurityDescriptor);
	}
	free(wide);
	SetLastError(error);
	return file;
}

static bool replace_like(const char *path, const char *model, const void *bytes, size_t length,
                         struct fault *why)
{
	char *draft = text_format("%s.%08x", path, randombytes_random());
	io_handle file =
		create_like(draft, model, OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION);

	if (file == NO_HANDLE && GetLastError() == ERROR_INVALID_OWNER)
		file = create_like(draft, model, DACL_SECURITY_INFORMATION);

	bool done = (file != NO_HANDLE && file_overwrite(file, bytes, length) &&
	             FlushFileBuffers((HANDLE)file)) ||
	            windows_failed(why, "write", path);

	io_close(file);
	done = done && file_rename(draft, path, why);
	if (!done && file != NO_HANDLE)
		file_remove(draft);
	free(draft);
	return done;
}

/* NULL on failure. */
static char *link_target(const char *path)
{
	enum {
		LONGEST_PATH = 32768
	};
	io_handle file = open_file(path, 0, NULL, OPEN_EXISTING);
	wchar_t *wide = memory_new(LONGEST_PATH, sizeof *wide);
	char *target = NULL;

	if (file != NO_HANDLE && GetFinalPathNameByHandleW((HANDLE)file, wide, LONGEST_PATH, 0))
		target = text_from_wide(wide);
	io_close(file);
	free(wide);
	return target;
}

bool file_write_beside(const char *path, const char *suffix, const void *bytes, size_t length,
                       struct fault *why)
{
	wchar_t *wide = wide_path(path);
	bool is_link = GetFileAttributesW(wide) & FILE_ATTRIBUTE_REPARSE_POINT;
	char *real = is_link ? link_target(path) : text_new(path);

	free(wide);
	if (!real)
		return fault_set(why, "cannot find %s", path);

	char *written = text_format("%s%s", real, suffix);
	bool done = replace_like(written, real, bytes, length, why);

	free(written);
	free(real);
	return done;
}
