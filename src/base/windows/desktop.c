#include "base/desktop.h"

#include "base/text.h"
#include "base/windows/system.h"

#include <objbase.h>
#include <shellapi.h>
#include <shlwapi.h>

bool desktop_is_elevated(void)
{
	HANDLE token = NULL;
	TOKEN_ELEVATION elevation = { 0 };
	DWORD size = 0;

	if (OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) {
		GetTokenInformation(token, TokenElevation, &elevation, sizeof elevation, &size);
		CloseHandle(token);
	}
	return elevation.TokenIsElevated;
}

static bool execute(const wchar_t *verb, const wchar_t *file, const wchar_t *arguments, int show)
{
	SHELLEXECUTEINFOW what = { .cbSize = sizeof what,
		                   .fMask = SEE_MASK_NOASYNC | SEE_MASK_FLAG_NO_UI,
		                   .lpVerb = verb,
		                   .lpFile = file,
		                   .lpParameters = arguments,
		                   .nShow = show };

	CoInitializeEx(NULL, COINIT_APARTMENTTHREADED | COINIT_DISABLE_OLE1DDE);
	return ShellExecuteExW(&what);
}

/* Where UAC is off, "runas" gives no more rights, and the command would start itself for ever. */
static bool may_elevate(void)
{
	DWORD enabled = 1;
	DWORD size = sizeof enabled;

	RegGetValueW(HKEY_LOCAL_MACHINE,
	             L"SOFTWARE\\Microsoft\\Windows\\CurrentVersion\\Policies\\System",
	             L"EnableLUA", RRF_RT_REG_DWORD, NULL, &enabled, &size);
	return enabled;
}

bool desktop_run_elevated(struct fault *why)
{
	static wchar_t program[LONGEST_PATH];

	if (!may_elevate())
		return fault_set(why, "only an administrator may do this");
	GetModuleFileNameW(NULL, program, COUNT_OF(program));
	return execute(L"runas", program, PathGetArgsW(GetCommandLineW()), SW_SHOWMINNOACTIVE) ||
	       windows_failed(why, "get", "an administrator's rights");
}

bool desktop_open_link(const char *url, struct fault *why)
{
	wchar_t *wide = wide_from(url);
	bool opened = execute(L"open", wide, NULL, SW_SHOWNORMAL) ||
	              windows_failed(why, "open", "a browser");

	free(wide);
	return opened;
}

void desktop_show_failure(const char *text)
{
	bool chinese = PRIMARYLANGID(GetUserDefaultUILanguage()) == LANG_CHINESE;
	char *whole = text_format("%s\n\n%s",
	                          chinese ? "无法打开 smsbridge 控制台。"
	                                  : "The smsbridge console cannot be opened.",
	                          text);
	wchar_t *wide = wide_from(whole);

	MessageBoxW(NULL, wide, L"" SERVICE_NAME, MB_OK | MB_ICONERROR | MB_SETFOREGROUND);
	free(wide);
	free(whole);
}
