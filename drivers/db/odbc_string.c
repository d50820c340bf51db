#include "db/odbc_string.h"

#include "base/buffer.h"
#include "base/text.h"

#include <string.h>

/* The attributes by which the usual drivers name a server, the most telling first. */
#define SERVER_ATTRIBUTES "Server", "Servername", "Address", "Host", "DBQ", "DSN", "FileDSN"

/* Returns what follows the value. Between braces, }} stands for }. */
static const char *read_value(const char *text, struct buffer *value)
{
	if (text[strspn(text, " ")] != '{') {
		buffer_add(value, text, strcspn(text, ";"));
		return text + value->length;
	}
	for (text = strchr(text, '{') + 1; *text && (*text != '}' || *++text == '}'); text++)
		buffer_add(value, text, 1);
	return text;
}

char *odbc_attribute(const char *string, const char *wanted)
{
	char *found = NULL;

	while (!found && *(string += strspn(string, "; "))) {
		size_t length = strcspn(string, "=;");
		char *name = memory_copy(string, strcspn(string, "=; "));
		struct buffer value = { 0 };

		string = read_value(string + length + (string[length] == '='), &value);
		if (text_alike(name, wanted))
			found = text_new(buffer_text(&value));
		buffer_free(&value);
		free(name);
	}
	return found;
}

char *odbc_password_in(const char *string)
{
	char *password = odbc_attribute(string, "PWD");

	return password ? password : odbc_attribute(string, "Password");
}

/*
 * Oracle's driver takes braces for a part of the password, so they are only for where [MS-ODBCSTR]
 * demands them; and for psqlODBC, which decodes a bare password like a URL.
 */
static bool needs_braces(const char *driver, const char *password)
{
	bool decodes = strstr(driver, "ostgre") || strstr(driver, "psqlodbc");

	return password[0] == '{' || password[0] == ' ' || strpbrk(password, decodes ? ";%+" : ";");
}

char *odbc_with_password(const char *string, const char *driver, const char *password)
{
	char *own = odbc_password_in(string);
	struct buffer whole = { 0 };

	buffer_add_text(&whole, string);
	while (whole.length && strchr("; ", whole.bytes[whole.length - 1]))
		buffer_cut(&whole, whole.length - 1);
	if (password && !own) {
		bool braced = needs_braces(driver, password);

		buffer_add_text(&whole, braced ? ";PWD={" : ";PWD=");
		for (; *password; password++)
			buffer_format(&whole, braced && *password == '}' ? "%c}" : "%c", *password);
		buffer_add_text(&whole, braced ? "}" : "");
	}
	buffer_add_text(&whole, ";"); /* FreeTDS sees a closing brace only before one */
	free(own);
	return whole.bytes;
}

char *odbc_server_in(const char *string)
{
	static const char *const names[] = { SERVER_ATTRIBUTES };
	char *port = odbc_attribute(string, "Port");
	char *server = NULL;

	for (size_t i = 0; !server && i < COUNT_OF(names); i++)
		server = odbc_attribute(string, names[i]);
	char *whole =
		text_format("%s%s%s", server ? server : "", port ? ":" : "", port ? port : "");
	/* After a forgotten semicolon, a value runs on into the password. */
	bool plain = server && *server && !strpbrk(whole, "=@");

	free(server);
	free(port);
	if (plain)
		return whole;
	free(whole);
	return text_new("odbc");
}

void odbc_add_identity(const char *string, struct buffer *identity)
{
	static const char *const names[] = { SERVER_ATTRIBUTES, "Port", "Instance", "Socket",
		                             "Database",        "UID",  "User",     "Username" };

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		char *value = odbc_attribute(string, names[i]);

		if (value)
			buffer_format(identity, "%s=%s\n", names[i], value);
		free(value);
	}
}
