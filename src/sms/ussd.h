/* The spellings that modems use for USSD strings. */
#pragma once

#include "base/buffer.h"

enum {
	USSD_MOST_CHARACTERS = 160
};

/* Digits, *, # and +, which a modem can dial. */
bool ussd_is_code(const char *text);
/* Menus take "#", "*" and "*1" as answers, but none of them looks like "*100#". */
bool ussd_is_whole_code(const char *text);
/* What has the same code in ASCII and in GSM, and cannot end the string or the command. */
bool ussd_is_answer(const char *text);

/* The character sets of AT+CSCS, as far as they differ for USSD. */
enum ussd_charset {
	CHARSET_NARROW, /* IRA, GSM, 8859-1 and others that lack most scripts */
	CHARSET_UTF8,
	CHARSET_UCS2,
	CHARSET_HEX
};

/* All that is known of a +CUSD string, which modems spell as they please. */
struct ussd_hints {
	int scheme; /* -1 if none came */
	enum ussd_charset charset;
	bool packs; /* the modem takes packed strings; this decides only what nothing else does */
};

/* Adds `code` as packed GSM 7-bit in hex, for the modems that want it so. */
void ussd_pack(const char *code, struct buffer *hex);
void ussd_unpack(const uint8_t *octets, size_t length, struct buffer *text);
/* Adds `text` as TS 27.007 has it written in that character set. */
void ussd_spell(const char *text, enum ussd_charset charset, struct buffer *spelled);

/*
 * Adds a +CUSD string to `text` as UTF-8. False if the network wrote Unicode and the modem has
 * squeezed it into a narrow character set, so that letters may be wrong.
 */
bool ussd_decode(const char *raw, size_t length, struct ussd_hints hints, struct buffer *text);
