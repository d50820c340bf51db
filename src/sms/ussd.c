#include "sms/ussd.h"

#include "base/memory.h"
#include "base/utf16.h"
#include "sms/alphabet.h"
#include "sms/fields.h"
#include "sms/septets.h"

#include <ctype.h>
#include <sodium.h>
#include <string.h>
#include <unistr.h>

enum {
	SCHEME_UCS2_AFTER_LANGUAGE = 0x11,
	LANGUAGE_OCTETS = 2,
	SHORTEST_SENTENCE = 5 /* characters, below which noise reads like words too often */
};

void ussd_pack(const char *code, struct buffer *hex)
{
	uint8_t *octets = memory_new(strlen(code) + 1, 2);
	const uint8_t padding = SEPTET_CR;
	size_t count = septets_pack_text(code, SIZE_MAX, octets);

	/* Seven spare bits would read as '@' (TS 23.038 6.1.2.3.1). */
	if (count % 8 == 7)
		septets_pack(&padding, 1, count, octets);
	buffer_add_hex(hex, octets, octets_for_septets(count));
	free(octets);
}

void ussd_spell(const char *text, enum ussd_charset charset, struct buffer *spelled)
{
	struct buffer octets = { 0 };

	if (charset == CHARSET_UCS2 && utf16_add(&octets, text, strlen(text)))
		buffer_add_hex(spelled, octets.bytes, octets.length);
	else if (charset == CHARSET_HEX)
		buffer_add_hex(spelled, text, strlen(text));
	else
		buffer_add_text(spelled, text);
	buffer_free(&octets);
}

/* USSD uses the schemes of cell broadcast (TS 23.038 5), whose groups differ from those of SMS. */
static enum sms_coding ussd_coding(int scheme)
{
	if (scheme == SCHEME_UCS2_AFTER_LANGUAGE)
		return SMS_UCS2;
	if ((scheme >= 0x40 && scheme <= 0x7F) || (scheme >= 0x90 && scheme <= 0x9F))
		return scheme_coding(scheme & 0x0F);
	return scheme >= 0xF0 ? scheme_coding((uint8_t)scheme) : SMS_GSM7;
}

void ussd_unpack(const uint8_t *octets, size_t length, struct buffer *text)
{
	size_t count = length * 8 / 7;
	uint8_t *septets = memory_new(count + 1, 1);

	septets_unpack(octets, 0, count, septets);
	if (count > 0 && count % 8 == 0 &&
	    (septets[count - 1] == SEPTET_CR || septets[count - 1] == 0))
		count--;
	alphabet_decode_default(septets, count, text);
	free(septets);
}

/* Whether a character shows that a 7-bit string is in GSM codes, being out of place in ASCII. */
static bool implies_gsm(const uint8_t *bytes, size_t length, size_t at)
{
	uint8_t byte = bytes[at];
	bool after_letter = at > 0 && isalpha(bytes[at - 1]);
	bool before_letter = at + 1 < length && islower(bytes[at + 1]);

	if (byte < ' ')
		return byte != '\r' && byte != '\n' && byte != '\t';
	if (byte == '{')
		return (after_letter || before_letter) && !memchr(bytes, '}', length);
	return byte == 0x7F || (byte > '{' && after_letter && before_letter);
}

/* Modems write text in GSM codes, ASCII, UTF-8 or Latin-1, whatever they were told. */
static void add_plain(const uint8_t *bytes, size_t length, struct buffer *text)
{
	bool seven_bit = true;
	bool gsm = false;

	for (size_t i = 0; i < length; i++) {
		seven_bit = seven_bit && bytes[i] < SEPTET_VALUES;
		gsm = gsm || implies_gsm(bytes, length, i);
	}
	if (seven_bit && gsm) {
		alphabet_decode_default(bytes, length, text);
		return;
	}

	bool utf8 = !u8_check(bytes, length);

	for (size_t at = 0; at < length;) {
		ucs4_t character = bytes[at];

		at += utf8 ? (size_t)u8_mbtouc(&character, bytes + at, length - at) : 1;
		character_add(text, character);
	}
}

/*
 * For hex whose scheme does not say UCS-2, and which may be packed text or a plain number. Real
 * UCS-2 keeps to the alphabets, or else has some ASCII among its ideographs.
 */
static bool looks_like_utf16(const uint8_t *octets, size_t length)
{
	size_t units = length / 2;
	size_t ascii = 0;
	size_t alphabetic = 0;
	size_t ideographs = 0;

	for (size_t i = 0; i + 1 < length; i += 2) {
		if (octets[i] == 0 && (isprint(octets[i + 1]) || isspace(octets[i + 1])))
			ascii++;
		else if (octets[i] <= 0x0E || octets[i] == 0x20) /* Latin to Thai; signs */
			alphabetic++;
		else if (octets[i] >= 0x4E || octets[i] == 0x30)
			ideographs++;
	}
	if (units < 2 || length % 2 != 0 || ascii + alphabetic + ideographs < units)
		return false;
	return ideographs == 0 || ascii >= 2;
}

/* Some modems append the rest of their buffer, behind a NUL. */
static void add_utf16(const uint8_t *octets, size_t length, struct buffer *text)
{
	size_t end = 0;

	while (end + 1 < length && (octets[end] || octets[end + 1]))
		end += 2;
	utf16_decode(octets, end, text);
}

/* Noise unpacks to about one odd sign in three; a reply has few, and a space. */
static bool unpacks_to_words(const uint8_t *octets, size_t length)
{
	size_t count = length * 8 / 7;
	uint8_t *septets = memory_new(count + 1, 1);
	size_t odd = 0;

	septets_unpack(octets, 0, count, septets);
	for (size_t i = 0; i < count; i++)
		odd += !isalnum(septets[i]) && (!septets[i] || !strchr(" \r\n.,:-/*#", septets[i]));

	bool words = count >= SHORTEST_SENTENCE && odd * 8 <= count && memchr(septets, ' ', count);
	free(septets);
	return words;
}

static bool is_seven_bit(const uint8_t *octets, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (octets[i] >= SEPTET_VALUES)
			return false;
	return true;
}

enum hex_meaning {
	HEX_UTF16,
	HEX_CHARACTERS, /* an octet each */
	HEX_PACKED,
	HEX_ITSELF /* a number, or a code that happens to be all hex digits */
};

/* First by the reply's scheme, then by its look, and last by the modem. */
static enum hex_meaning meaning_of(const uint8_t *octets, size_t length, bool all_decimal,
                                   struct ussd_hints hints)
{
	enum sms_coding coding = ussd_coding(hints.scheme);
	bool whole_units = length % 2 == 0;

	if ((coding == SMS_UCS2 && whole_units) || looks_like_utf16(octets, length))
		return HEX_UTF16;
	if (coding == SMS_BINARY || (hints.charset == CHARSET_HEX && is_seven_bit(octets, length)))
		return HEX_CHARACTERS;
	if (hints.charset == CHARSET_UCS2 && whole_units && !octets[0] && !hints.packs)
		return length == 2 || !all_decimal ? HEX_UTF16 : HEX_ITSELF;
	if (hints.packs || (!all_decimal && unpacks_to_words(octets, length)))
		return HEX_PACKED;
	return hints.charset == CHARSET_UCS2 && whole_units && !all_decimal ? HEX_UTF16
	                                                                    : HEX_ITSELF;
}

/* False if the string is no hex, or is better taken as it stands. */
static bool add_hex(const char *raw, size_t length, struct ussd_hints hints, struct buffer *text)
{
	uint8_t *octets = memory_new(length, 1);
	size_t count = length / 2;
	size_t skip = hints.scheme == SCHEME_UCS2_AFTER_LANGUAGE ? LANGUAGE_OCTETS : 0;
	bool all_decimal = true;
	enum hex_meaning meaning = HEX_ITSELF;

	for (size_t i = 0; i < length; i++)
		all_decimal = all_decimal && isdigit((unsigned char)raw[i]);
	if (sodium_hex2bin(octets, length, raw, length, NULL, NULL, NULL) == 0)
		meaning = meaning_of(octets, count, all_decimal, hints);
	if (meaning == HEX_UTF16)
		add_utf16(octets + skip, count - skip, text);
	else if (meaning == HEX_CHARACTERS)
		add_plain(octets, count, text);
	else if (meaning == HEX_PACKED)
		ussd_unpack(octets, count, text);
	free(octets);
	return meaning != HEX_ITSELF;
}

bool ussd_decode(const char *raw, size_t length, struct ussd_hints hints, struct buffer *text)
{
	const uint8_t *bytes = (const uint8_t *)raw;
	bool unicode = ussd_coding(hints.scheme) == SMS_UCS2;

	if (length == 0 || add_hex(raw, length, hints, text))
		return true;
	if (unicode && looks_like_utf16(bytes, length)) {
		add_utf16(bytes, length, text);
		return true;
	}
	add_plain(bytes, length, text);
	return !unicode || hints.charset == CHARSET_UTF8 ||
	       (!is_seven_bit(bytes, length) && !u8_check(bytes, length));
}

static bool fits(const char *text)
{
	return text[0] && strlen(text) <= USSD_MOST_CHARACTERS;
}

bool ussd_is_code(const char *text)
{
	return fits(text) && !text[strspn(text, "0123456789*#+")] && strpbrk(text, "*#");
}

bool ussd_is_whole_code(const char *text)
{
	return ussd_is_code(text) && strchr("*#", text[0]) && text[strlen(text) - 1] == '#' &&
	       strpbrk(text, "0123456789");
}

bool ussd_is_answer(const char *text)
{
	const char *at = text;

	while (*at >= ' ' && *at <= 'z' && !strchr("\";$@[\\]^_`", *at))
		at++;
	return fits(text) && !*at;
}
