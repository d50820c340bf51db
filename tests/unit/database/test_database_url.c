#include "../database_fixture.h"

#include "base/buffer.h"
#include "base/text.h"
#include "database/url.h"

#include <string.h>

static void show_host(const struct database_url *url, const char *address, struct buffer *shown)
{
	struct database_host host;
	struct fault why;
	char label[HOST_NAME_SIZE];

	if (!database_url_host(url, address, &host, &why))
		fail_msg("%s: %s", address, why.text);
	assert_true(database_url_label(url, address, label, &why));
	buffer_format(shown, " <%s %s %s>", host.user ? host.user : "-",
	              host.password ? host.password : "-", label);
	database_host_clear(&host);
}

/* "ENGINE DATABASE <USER PASSWORD HOST>... OPTION VALUE..." */
static void expect_reading(const char *text, const char *password, const char *line,
                           const char *wanted)
{
	struct buffer shown = { 0 };
	struct fault why;
	struct database_url *url = database_url_parse(text, password, &why);

	if (!url) {
		fail_msg("%s: %s", text, why.text);
		return;
	}
	buffer_format(&shown, "%s %s", url->driver->dialect(NULL)->name,
	              url->database ? url->database : "-");
	for (size_t i = 0; i < (line ? 1 : url->addresses.count); i++)
		show_host(url, line ? line : url->addresses.items[i], &shown);
	for (size_t i = 0; i < url->options.count; i++)
		buffer_format(&shown, " %s", url->options.items[i]);
	assert_string_equal(buffer_text(&shown), wanted);
	buffer_free(&shown);
	database_url_free(url);
}

static void urls_read_as_meant(void **state)
{
	static const char *const cases[][2] = {
		{ "postgresql://sms@db1:5432,db2:5433/app",
		  "postgres app <sms - db1:5432> <sms - db2:5433>" },
		{ "POSTGRES://db", "postgres - <- - db>" },
		{ "mariadb://u:p@db/app", "mysql app <u p db>" },
		{ "mysql://a:1@one,two,b:2@three,c@four/app",
		  "mysql app <a 1 one> <a 1 two> <b 2 three> <c - four>" },
		{ "mysql://u:a;b#c@d:e&f=g@db:1/app", "mysql app <u a;b#c@d:e&f=g db:1>" },
		{ "mysql://u:base/64+x=@db/app", "mysql app <u base/64+x= db>" },
		{ "mysql://u:12?why@db/app", "mysql app <u 12?why db>" },
		{ "mysql://u:100%sure@db/app", "mysql app <u 100%sure db>" },
		{ "mysql://me%40x:%2C%2f%25%C3%A9@db/my%20app", "mysql my app <me@x ,/%é db>" },
		{ "postgresql://me@tenant:p@db/app", "postgres app <me@tenant p db>" },
		{ "postgresql://u@[::1]:5,[fe80::1%25eth0]/app",
		  "postgres app <u - [::1]:5> <u - [fe80::1%eth0]>" },
		{ "postgresql:///app", "postgres app <- - local>" },
		{ "postgresql://u@:5433/app", "postgres app <u - local:5433>" },
		{ "postgresql://u@%2Frun%2Fpg:5/app", "postgres app <u - /run/pg:5>" },
		{ "postgresql://?host=/run/pg&port=5&user=u&password=p&dbname=app",
		  "postgres app <u p /run/pg:5>" },
		{ "mysql://u@localhost/app?socket=/run/my.sock", "mysql app <u - /run/my.sock>" },
		{ "postgresql://db/app?sslmode=verify-full&sslrootcert=/a%20b&pooler=yes",
		  "postgres app <- - db> sslmode verify-full sslrootcert /a b pooler yes" },
		{ "sqlite:/a b/c?d%20@e.db", "sqlite /a b/c?d%20@e.db <- - local>" },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		expect_reading(cases[i][0], NULL, NULL, cases[i][1]);
}

static void the_password_setting_fills_the_gaps(void **state)
{
	(void)state;
	expect_reading("mysql://a@one,b:own@two,c@three/app", "%41,@/", NULL,
	               "mysql app <a %41,@/ one> <b own two> <c %41,@/ three>");
}

static void a_listed_host_may_bring_its_own_login(void **state)
{
	(void)state;
	expect_reading("mysql://u:p@/app", NULL, "db:7", "mysql app <u p db:7>");
	expect_reading("mysql://u:p@/app", NULL, "v:a,/?@b@db", "mysql app <v a,/?@b db>");
	expect_reading("mysql://u:p@/app", NULL, "/run/my.sock", "mysql app <u p /run/my.sock>");
}

static void mistakes_are_named_and_no_password_is_quoted(void **state)
{
	static const char *const cases[][2] = {
		{ "oracle://u:SECRET@db/app", "not known" },
		{ "SECRET", "not known" },
		{ "sqlite:", "nothing follows" },
		{ "mysql:u:SECRET@db/app", "// is missing" },
		{ "mysql://u:SECRET@db", "names no database" },
		{ "mysql://u:SECRET/app", "a host is written as" },
		{ "mysql://u:SECRET@db:99999/app", "65535" },
		{ "mysql://u:SECRET@::1/app", "[IPv6]" },
		{ "mysql://u:SECRET@[::1/app", "[IPv6]" },
		{ "mysql://u:SECRET@d b/app", "a host is written as" },
		{ "mysql://u:SECRET@one,/app", "comma has no host" },
		{ "mysql://u:SECRET,SECRET@db/app", "%2C" },
		{ "mysql://u:SECRET@SECRET/SECRET@db/app", "%2F" },
		{ "mysql://u:1?SECRET=SECRET@db/app", "%3F" },
		{ "mysql://u:SECRET%00@db/app", "NUL" },
		{ "mysql://u:SECRET@db/app?SECRET", "NAME=VALUE" },
		{ "mysql://u:SECRET@db/app?useSSL=SECRET", "no option \"useSSL\"" },
		{ "mysql://u:SECRET@db/app?sslmode=SECRET", "verify-full" },
		{ "postgresql://u:SECRET@db/app?schema=SECRET", "no option \"schema\"" },
		{ "postgresql://u:SECRET@db/app?pooler=SECRET", "auto, yes, no" },
		{ "postgresql://u:SECRET@db/app?port=SECRET", "65535" },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct fault why = { "" };

		if (database_url_parse(cases[i][0], NULL, &why) || !strstr(why.text, cases[i][1]) ||
		    strstr(why.text, "SECRET"))
			fail_msg("%s: %s", cases[i][0], why.text);
	}
}

static void any_jumble_is_read_or_refused(void **state)
{
	static const char *const pieces[] = { "@", ":", "/",  "?", ",", "&",     "=",    "[",
		                              "]", "%", "2F", "1", "a", "host=", "port=" };
	uint64_t seed = 1;
	int accepted = 0;

	(void)state;
	for (int round = 0; round < 20000; round++) {
		struct buffer text = { 0 };
		struct fault why = { "" };

		buffer_add_text(&text, "mysql://");
		for (int i = 0; i < round % 12; i++) {
			seed = text_hash(&seed, sizeof seed);
			buffer_add_text(&text, pieces[seed % COUNT_OF(pieces)]);
		}
		struct database_url *url = database_url_parse(text.bytes, NULL, &why);

		assert_true(url ? url->addresses.count > 0 : why.text[0] != '\0');
		accepted += url != NULL;
		database_url_free(url);
		buffer_free(&text);
	}
	assert_true(accepted > 100);
}

static char *identity_of(const char *text)
{
	struct buffer identity = { 0 };
	struct fault why;
	struct database_url *url = database_url_parse(text, "secret", &why);

	assert_non_null(url);
	database_url_add_identity(url, &identity);
	database_url_free(url);
	assert_null(strstr(identity.bytes, "secret"));
	return identity.bytes;
}

static void an_identity_tells_databases_apart_and_holds_no_secret(void **state)
{
	static const struct {
		const char *first;
		const char *second;
		bool same;
	} pairs[] = {
		{ "postgresql://u:secret@h/a",
		  "postgres://u@h/a?sslmode=require&sslpassword=secret", true },
		{ "postgresql://u:secret?1@h/a", "postgresql://u:secret?1@h/b", false },
		{ "postgresql://u@h/a", "postgresql://v@h/a", false },
		{ "postgresql://u@h/a", "postgresql://u@h:5433/a", false },
		{ "postgresql://u@h?dbname=a", "postgresql://u@h?dbname=b", false },
		{ "postgresql:///a?host=/run/1", "postgresql:///a?host=/run/2", false },
		{ "postgresql://h/a?options=-csearch_path%3Dx",
		  "postgresql://h/a?options=-csearch_path%3Dy", false },
		{ "postgresql://u@h/a", "mysql://u@h/a", false },
		{ "odbc:Driver=17;Server=h;Database=a;PWD=secret",
		  "odbc:database={a}; server=h;Driver=18;Token=secret", true },
		{ "odbc:Server=h;Database=a", "odbc:Server=h;Database=b", false },
		{ "odbc:DSN=a", "odbc:DSN=b", false },
		{ "odbc:DBQ=h/a;UID=u", "odbc:DBQ=h/a;UID=v", false },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(pairs); i++) {
		char *first = identity_of(pairs[i].first);
		char *second = identity_of(pairs[i].second);

		if (text_equal(first, second) != pairs[i].same)
			fail_msg("%s and %s", pairs[i].first, pairs[i].second);
		free(first);
		free(second);
	}
}

static void an_odbc_host_is_named_after_its_server(void **state)
{
	static const char *const cases[][2] = {
		{ "odbc:Driver=x;Server=db1;Port=5432;PWD=secret", "db1:5432" },
		{ "odbc:DSN=erp", "erp" },
		{ "odbc:DSN=erp PWD=secret", "odbc" },
		{ "odbc:Server=db1;Port=1,PWD=secret", "odbc" },
		{ "odbc:DBQ=sms/secret@db2", "odbc" },
		{ "odbc:Driver=x", "odbc" },
	};
	char label[HOST_NAME_SIZE];
	struct fault why;

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct database_url *url = database_url_parse(cases[i][0], NULL, &why);

		assert_true(database_url_label(url, "", label, &why));
		assert_string_equal(label, cases[i][1]);
		database_url_free(url);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(urls_read_as_meant),
		cmocka_unit_test(the_password_setting_fills_the_gaps),
		cmocka_unit_test(a_listed_host_may_bring_its_own_login),
		cmocka_unit_test(mistakes_are_named_and_no_password_is_quoted),
		cmocka_unit_test(any_jumble_is_read_or_refused),
		cmocka_unit_test(an_identity_tells_databases_apart_and_holds_no_secret),
		cmocka_unit_test(an_odbc_host_is_named_after_its_server),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
