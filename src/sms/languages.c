/* The tables of TS 23.038 6.2.1 and annex A. */
#include "base/text.h"
#include "sms/alphabet.h"

static const uint16_t default_plain[SEPTET_VALUES] =
	u"@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞ\0ÆæßÉ !\"#¤%&'()*+,-./0123456789:;<=>?"
	u"¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà";

static const uint16_t default_escaped[SEPTET_VALUES] = {
	[0x0A] = '\f', [0x14] = '^', [0x28] = '{', [0x29] = '}', [0x2F] = '\\',
	[0x3C] = '[',  [0x3D] = '~', [0x3E] = ']', [0x40] = '|', [0x65] = u'€',
};

/* By national language identifier. */
static const struct {
	const char *name;
	struct alphabet tables;
} languages[] = {
	{ NULL, { default_plain, default_escaped } },
};

struct alphabet alphabet_of(sms_language locking_shift, sms_language single_shift)
{
	return (struct alphabet){
		languages[locking_shift < COUNT_OF(languages) ? locking_shift : 0].tables.plain,
		languages[single_shift < COUNT_OF(languages) ? single_shift : 0].tables.escaped,
	};
}

const char *sms_language_name(sms_language language)
{
	return language < COUNT_OF(languages) ? languages[language].name : NULL;
}

bool sms_language_named(const char *name, sms_language *language)
{
	for (size_t i = 1; i < COUNT_OF(languages); i++) {
		if (text_alike(name, languages[i].name)) {
			*language = (sms_language)i;
			return true;
		}
	}
	return false;
}
