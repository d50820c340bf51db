/* Each mistake gives its line and the likely fix, and never a secret. */
#include "base/text.h"
#include "config/print.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define DATABASE "[database d]\nurl = mysql://h/d\n"
#define MODEM "[modem m]\ndevice = /dev/m\n"
#define GROUP(name) "[group " name "]\nmodems = m\n"

static const struct mistake {
	const char *text;
	int line;
	const char *fix;
} mistakes[] = {
	{ "[modme m]", 1, "did you mean [modem NAME]?" },
	{ "[gammu]", 1, "there are [service], [http]" },
	{ "[modem:m]", 1, "did you mean [modem NAME]?" },
	{ "[modem]", 1, "needs a name" },
	{ "[modem my office]", 1, "one word" },
	{ "[modem ..]", 1, "more than dots" },
	{ "[service main]", 1, "takes no name" },
	{ "[service", 1, "closing ]" },
	{ "[service] log_level = info", 1, "stands alone" },
	{ "[service]\r\n\r\n[SERVICE]", 3, "already on line 1" },
	{ MODEM "[modem M]", 3, "already on line 1" },
	{ "max_parts = 1", 1, "belongs under [sending]" },
	{ "colour = red", 1, "must come before" },
	{ MODEM "max_parts = 1", 3, "belongs under [sending]" },
	{ MODEM "max_part = 1", 3, "did you mean max_parts, under [sending]?" },
	{ "[modem m]\ndevise = /dev/m", 2, "'devise' in [modem]; did you mean device?" },
	{ MODEM "baudrate = 9600", 3, "did you mean baud?" },
	{ "[service]\nstate-dir = /s", 2, "did you mean state_dir?" },
	{ "[service]\nstate_dir_env = S", 2, "unknown setting" },
	{ "[service]\ncolour = red", 2, "config --reference" },
	{ MODEM "DEVICE = /dev/n", 3, "already set on line 2" },
	{ DATABASE "password = SECRET\npassword_env = X", 4, "already set on line 3" },
	{ "[sending]\nmax_age = 72", 2, "max_age: 72 needs a unit" },
	{ "[sending]\nmax_age = 1h 30", 2, "no duration" },
	{ "[sending]\nmax_age = 1,5h", 2, "no duration" },
	{ "[sending]\nmax_age = -1s", 2, "no duration" },
	{ "[sending]\nmax_age = 99999999999999999999999d", 2, "hundred years" },
	{ "[sending]\nlook_ahead = 0.1ms", 2, "shorter than 1ms" },
	{ "[sending]\nrecipient_period = 32d", 2, "to 31d" },
	{ DATABASE "delete_after = 0", 3, "from 1ms" },
	{ "[sending]\nmax_parts = 256", 2, "from 1 to 255" },
	{ "[sending]\nmax_parts = 4294967297", 2, "from 1 to 255" },
	{ "[sending]\nlook_ahead_rows = 1,000", 2, "a whole number" },
	{ "[sending]\nmax_parts = # later", 2, "no value" },
	{ "[sending]\non_doubt = resent", 2, "unknown or resend; did you mean resend?" },
	{ "[sending]\nlanguage = turkesh", 2, "did you mean turkish?" },
	{ "[sending]\ncountry_code = GB", 2, "calling code" },
	{ "[sending]\nallowed_prefixes = +1 +44", 2, "commas" },
	{ "[sending]\nallowed_prefixes = 07 08", 2, "commas" },
	{ "[sending]\nallowed_prefixes = +44 (0)7", 2, "leave out the 0" },
	{ "[sending]\nwindow = Mon-Fri 9:00-5:00", 2, "24-hour clock" },
	{ "[database]\ndelete_after = 6M", 2, "months or minutes" },
	{ "[sending]\nallowed_prefixes = ,", 2, "a prefix" },
	{ "[sending]\nwindow = Mon 08:00-12:00; Tue", 2, "a comma between" },
	{ "[receiving]\nopt_out_keywords = \xCD\xCB\xB6\xA9", 2, "save the file as UTF-8" },
	{ "[http]\nlisten = 8160", 2, "HOST:PORT" },
	{ "[service]\nstate_dir = ~/sms", 2, "whole path" },
	{ "[service]\nnode_timeout = 2s", 2, "from 3s" },
	{ "[service]\nnode_timeout = 45s", 2, "longer than look_ahead (45s)" },
	{ "[service]\n[sending]\nlook_ahead = 2m", 3, "node_timeout (1m)" },
	{ "\n[database d]\n", 2, "needs a url" },
	{ "[database d]\nurl = u/SECRET@h", 2, "no URL" },
	{ "[database d]\nurl = sqlite::memory:", 2, "needs a file" },
	{ "[database d]\nurl mysql://u:SECRET@h/d", 2, "did you mean url?" },
	{ DATABASE "password SECRET", 3, "NAME = VALUE" },
	{ DATABASE "password SECRET=x", 3, "did you mean password?" },
	{ DATABASE "pasword = SECRET", 3, "did you mean password?" },
	{ DATABASE "SECRET1==", 3, "unknown setting" },
	{ DATABASE "password_env = SECRET!", 3, "no variable of that name" },
	{ DATABASE "password_env = NO_SUCH_VARIABLE", 3, "NO_SUCH_VARIABLE is not set" },
	{ DATABASE "migrate = maybe", 3, "yes or no" },
	{ DATABASE "max_connections = 1", 3, "from 2" },
	{ DATABASE "min_idle = 5", 3, "max_connections (4)" },
	{ DATABASE "selector = name", 3, "needs host_name" },
	{ DATABASE "host_name = h", 3, "goes in url" },
	{ DATABASE "zookeeper = zk:2181", 3, "/PATH" },
	{ DATABASE "hosts_file = h\nzookeeper = zk:2181/db", 4, "remove one" },
	{ "[modem m]", 1, "needs a device or an imei" },
	{ "[modem m]\nimei = 4.90154E+14", 2, "15 digits" },
	{ "[modem m]\ndevice = tcp://bank", 2, "needs a port" },
	{ "[modem m]\ndevice = telnet://bank:23", 2, "tcp://HOST:PORT" },
	{ MODEM "imei = 490154203237518\n[modem b]\nimei = 490154203237518", 5, "same imei" },
	{ MODEM "search = /dev/m*", 3, "found by imei" },
	{ MODEM "[modem n]\ndevice = /dev/m", 4, "[modem m] has the same device" },
	{ "[modem a]\nimei = 490154203237518\n[modem b]\nimei = 490154203237518", 4, "same imei" },
	{ MODEM "family = quectl", 3, "no such family" },
	{ MODEM "pin = SECRET", 3, "4 to 8 digits" },
	{ MODEM "init = +CFUN=1", 3, "one AT command" },
	{ MODEM "init = AT\x1A", 3, "control character" },
	{ MODEM "init = AT+X=\u201CSECRET\u201D", 3, "curly quotes" },
	{ MODEM "cnmi = 2,1;+CFUN=0", 3, "AT+CNMI" },
	{ MODEM "smsc = none", 3, "smsc: " },
	{ MODEM "inbox = mian", 3, "did you mean main?" },
	{ DATABASE "[database e]\nurl = a:b\n" MODEM, 5, "inbox = d" },
	{ "[group g]", 1, "needs its modems" },
	{ MODEM "[group g]\nmodems = m, n", 4, "no [modem n]" },
	{ MODEM "[group g]\nmodems = m M", 4, "listed twice" },
	{ MODEM GROUP("M"), 3, "rename one" },
	{ MODEM GROUP("g") "backup = x", 5, "no [group x]" },
	{ MODEM GROUP("g") "backup = g", 5, "circle" },
	{ MODEM GROUP("a") "backup = b\n" GROUP("b") "backup = c\n" GROUP("c") "backup = b", 11,
	  "circle" },
};

static void expect_mistake(const char *text, int line, const char *fix)
{
	struct fault why = { "it was accepted" };
	char *place = text_format("sms.conf:%d: ", line);

	if (config_parse(text, "sms.conf", &why) || !text_starts_with(why.text, place) ||
	    !strstr(why.text, fix) || strstr(why.text, "SECRET"))
		fail_msg("%.200s\n%s", text, why.text);
	free(place);
}

static void each_mistake_has_its_line_and_fix(void **state)
{
	(void)state;
	for (size_t i = 0; i < COUNT_OF(mistakes); i++)
		expect_mistake(mistakes[i].text, mistakes[i].line, mistakes[i].fix);
}

static void limits_are_stated(void **state)
{
	struct buffer text = { 0 };

	(void)state;
	for (int i = 0; i <= CONFIG_MAX_MODEMS; i++)
		buffer_format(&text, "[modem m%d]\ndevice = /dev/m%d\n", i, i);
	expect_mistake(text.bytes, 2 * CONFIG_MAX_MODEMS + 1, "at most 256");
	buffer_clear(&text);
	buffer_format(&text, DATABASE "password = %070000d", 1);
	expect_mistake(text.bytes, 3, "longer than 65536 bytes");
	buffer_clear(&text);
	buffer_format(&text, "[modem %064d]", 1);
	expect_mistake(text.bytes, 1, "at most 63 bytes");
	buffer_free(&text);
}

/* Every way to lose the end of a file, or to mistype one byte of it. */
static void damage_gives_a_configuration_or_a_line(void **state)
{
	static const char sample[] =
		"[sending]\nwindow = Mon-Fri 8:00-20:00, Sat\nallowed_prefixes = \"+1\", 0044 # x\n"
		"max_age = 1.5h\n[database d]\nurl = mysql://u:p@h/d?a=b\nzookeeper = z:1/p\n"
		"[modem \u201C仓库\u201D]\ndevice = tcp://h:1\ncnmi = 2,1\ninit = AT+X=\"a\" ; x\n"
		"[group g]\nmodems = 仓库\n";
	static const char typos[] = "\n \"#:=[],@\xE2";
	char text[sizeof sample];

	(void)state;
	for (size_t i = 0; i < strlen(sample) * sizeof typos; i++) {
		struct buffer printed = { 0 };
		struct fault why;

		memcpy(text, sample, sizeof sample);
		text[i / sizeof typos] = typos[i % sizeof typos];

		struct config *config = config_parse(text, "f", &why);
		if (config)
			config_print(config, &printed);
		else
			assert_true(text_starts_with(why.text, "f:") && why.text[2] != '0');
		buffer_free(&printed);
		config_release(config);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_mistake_has_its_line_and_fix),
		cmocka_unit_test(limits_are_stated),
		cmocka_unit_test(damage_gives_a_configuration_or_a_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
