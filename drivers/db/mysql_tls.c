/* TLS to MySQL and MariaDB, under the option names that PostgreSQL uses. */
#include "db/mysql_link.h"

#include "base/text.h"

#define OPTION_NAMES "sslmode, sslrootcert, sslcert, sslkey"

enum tls_mode {
	TLS_DISABLE,
	TLS_PREFER,
	TLS_REQUIRE,
	TLS_VERIFY
};

bool my_check_options(const struct db_site *site, struct fault *why)
{
	for (const char *const *option = site->options; option && *option; option += 2)
		if (!remote_is_among(*option, OPTION_NAMES))
			return fault_set(why, "MySQL has no option \"%s\"; it takes " OPTION_NAMES,
			                 *option);
	return remote_check_choice(site, "sslmode", "disable, prefer, require, verify-full", why);
}

static enum tls_mode wanted_mode(const struct db_site *site)
{
	const char *mode = db_site_option(site, "sslmode");

	if (text_equal(mode, "disable"))
		return TLS_DISABLE;
	if (text_equal(mode, "verify-full") || db_site_option(site, "sslrootcert"))
		return TLS_VERIFY;
	return text_equal(mode, "require") ? TLS_REQUIRE : TLS_PREFER;
}

static void set_mode(MYSQL *mysql, enum tls_mode mode)
{
#ifdef MARIADB_PACKAGE_VERSION
	my_bool offer = mode != TLS_DISABLE ? 1 : 0;
	my_bool verify = mode == TLS_VERIFY ? 1 : 0;

	/* In spite of its name, this goes on in the clear if the server has no TLS. */
	mysql_options(mysql, MYSQL_OPT_SSL_ENFORCE, &offer);
	mysql_options(mysql, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verify);
#else
	static const unsigned modes[] = { [TLS_DISABLE] = SSL_MODE_DISABLED,
		                          [TLS_PREFER] = SSL_MODE_PREFERRED,
		                          [TLS_REQUIRE] = SSL_MODE_REQUIRED,
		                          [TLS_VERIFY] = SSL_MODE_VERIFY_IDENTITY };

	mysql_options(mysql, MYSQL_OPT_SSL_MODE, &modes[mode]);
#endif
}

void my_ask_for_tls(MYSQL *mysql, const struct db_site *site)
{
	static const struct {
		const char *name;
		enum mysql_option option;
	} files[] = { { "sslrootcert", MYSQL_OPT_SSL_CA },
		      { "sslcert", MYSQL_OPT_SSL_CERT },
		      { "sslkey", MYSQL_OPT_SSL_KEY } };
	enum tls_mode mode = wanted_mode(site);

	for (size_t i = 0; i < COUNT_OF(files) && mode != TLS_DISABLE; i++) {
		const char *path = db_site_option(site, files[i].name);

		if (path)
			mysql_options(mysql, files[i].option, path);
	}
	set_mode(mysql, mode);
}

bool my_has_wanted_tls(MYSQL *mysql, const struct db_site *site, struct fault *why)
{
	if (wanted_mode(site) >= TLS_REQUIRE && !mysql_get_ssl_cipher(mysql))
		return fault_set(why, "the server does not offer TLS, which sslmode requires");
	return true;
}
