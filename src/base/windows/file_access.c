/* Giving a new file the owner and the rights of the one that it replaces. */
#include "base/file_rewrite.h"
#include "base/file_system.h"
#include "base/net.h"
#include "base/path.h"
#include "base/windows/system.h"

#include <aclapi.h>

bool file_is_rewritable(const char *path, struct fault *why)
{
	io_handle file = windows_open(path, GENERIC_WRITE, NULL, OPEN_EXISTING);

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
		file = windows_open(path, GENERIC_WRITE, &access, CREATE_NEW);
		error = GetLastError();
		LocalFree(access.lpSecurityDescriptor);
	}
	free(wide);
	SetLastError(error);
	return file;
}

io_handle file_create_like(const char *path, const char *model)
{
	io_handle file =
		create_like(path, model, OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION);

	if (file == NO_HANDLE && GetLastError() == ERROR_INVALID_OWNER)
		file = create_like(path, model, DACL_SECURITY_INFORMATION);
	return file;
}
