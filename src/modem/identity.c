#include "modem/identity.h"

#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum {
	IMEI_DIGITS = 15,
	SHORTEST_IMSI = 6,
	SHORTEST_ICCID = 18,
	LONGEST_ICCID = 20
};

static void ask_loosely(struct at *at, const char *command, const char *answer,
                        struct at_reply *reply)
{
	struct at_request request = { .command = command, .answer = answer, .bare = true };

	if (!at_run(at, &request, reply))
		reply->text[0] = '\0';
}

static void copy_run(const char *text, const char *set, size_t shortest, size_t longest, char *to,
                     size_t size)
{
	size_t length = 0;
	const char *run = at_find_run(text, set, shortest, &length);

	snprintf(to, size, "%.*s", run ? (int)least((int64_t)length, (int64_t)longest) : 0,
	         run ? run : "");
}

const struct modem_profile *identity_ask_make(struct at *at, const char *family,
                                              struct channel_info *info)
{
	const struct modem_profile *profile = profile_named(family);
	struct at_reply maker;
	struct at_reply model;
	struct at_reply firmware; /* asked for the dialogue, which the support bundle has */

	if (family && !profile)
		log_warning("modem %s: there is no family '%s'; detecting it", at->name, family);
	ask_loosely(at, "AT+CGMI", "GMI", &maker);
	ask_loosely(at, "AT+CGMM", "GMM", &model);
	ask_loosely(at, "AT+CGMR", "GMR", &firmware);
	at_field(model.text, 0, info->model, sizeof info->model);
	if (!profile) {
		profile = profile_matching(maker.text);
		if (profile == generic_profile)
			profile = profile_matching(model.text);
		if (profile == generic_profile) {
			ask_loosely(at, "ATI", NULL, &maker);
			profile = profile_matching(maker.text);
		}
	}
	TEXT_COPY(info->family, profile->family);
	return profile;
}

void identity_ask_imei(struct at *at, struct channel_info *info)
{
	struct at_reply reply;

	ask_loosely(at, "AT+CGSN", "GSN", &reply);
	copy_run(reply.text, AT_DIGITS, IMEI_BODY, IMEI_DIGITS, info->imei, sizeof info->imei);
}

/* An ICCID starts with 89. The SIM's file has each pair of digits swapped, and is padded with F. */
static void tidy_iccid(char *iccid)
{
	size_t length = strlen(iccid);
	bool swapped = text_starts_with(iccid, "98");

	for (size_t i = 0; swapped && i + 1 < length; i += 2) {
		char first = iccid[i];

		iccid[i] = iccid[i + 1];
		iccid[i + 1] = first;
	}
	for (size_t i = 0; i < length; i++)
		iccid[i] = (char)toupper((unsigned char)iccid[i]);
	while (length && iccid[length - 1] == 'F')
		iccid[--length] = '\0';
}

void identity_ask_iccid(struct at *at, const struct modem_profile *profile,
                        struct channel_info *info)
{
	const struct {
		const char *command;
		const char *answer;
	} ways[] = { { profile->ask_iccid, "CID" },
		     { "AT+CCID", "CID" },
		     { "AT+ICCID", "CID" },
		     { "AT+CRSM=176,12258,0,0,10", "+CRSM" } }; /* reads EF-ICCID */
	struct at_reply reply;

	info->iccid[0] = '\0';
	for (size_t i = 0; i < COUNT_OF(ways) && !info->iccid[0]; i++) {
		if (!ways[i].command)
			continue;
		ask_loosely(at, ways[i].command, ways[i].answer, &reply);
		copy_run(reply.text, AT_HEX_DIGITS, SHORTEST_ICCID, LONGEST_ICCID, info->iccid,
		         sizeof info->iccid);
		tidy_iccid(info->iccid);
	}
}

enum at_status identity_ask_imsi(struct at *at, char *imsi, size_t size)
{
	struct at_reply reply;

	ask_loosely(at, "AT+CIMI", "+CIMI", &reply);
	copy_run(reply.text, AT_DIGITS, SHORTEST_IMSI, size - 1, imsi, size);
	return reply.status;
}

bool identity_same_imei(const char *a, const char *b)
{
	return strlen(a) >= IMEI_BODY && text_starts_with(b, a);
}
