#include "base/windows/system.h"

#include "base/path.h"
#include "base/text.h"

#include <string.h>

wchar_t *wide_from(const char *text)
{
	int count = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
	wchar_t *wide = memory_new((size_t)count + 1, sizeof *wide);

	MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
	return wide;
}

wchar_t *wide_path(const char *path)
{
	char *whole = path_from(NULL, path);
	wchar_t *wide = wide_from(whole);

	free(whole);
	return wide;
}

char *text_from_wide(const wchar_t *wide)
{
	int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
	char *text = memory_new((size_t)size + 1, 1);

	WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
	return text;
}

struct fault windows_reason(DWORD error)
{
	struct fault reason;
	wchar_t wide[256] = L"";
	DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
	                                      FORMAT_MESSAGE_MAX_WIDTH_MASK,
	                              NULL, error, 0, wide, COUNT_OF(wide), NULL);

	while (length && wcschr(L". \r\n", wide[length - 1]))
		wide[--length] = L'\0';

	char *text = text_from_wide(wide);
	fault_format(&reason, "%s (error %lu)", length ? text : "failed", error);
	free(text);
	return reason;
}

bool windows_failed(struct fault *why, const char *action, const char *object)
{
	return fault_set(why, "cannot %s %s: %s", action, object,
	                 windows_reason(GetLastError()).text);
}

io_handle windows_open(const char *path, DWORD rights, SECURITY_ATTRIBUTES *access,
                       DWORD disposition)
{
	wchar_t *wide = wide_path(path);
	HANDLE file =
		CreateFileW(wide, rights, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
	                    access, disposition, FILE_ATTRIBUTE_NORMAL, NULL);
	DWORD error = GetLastError();

	free(wide);
	SetLastError(error);
	return (io_handle)file;
}
