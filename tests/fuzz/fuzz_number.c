/* Any bytes as two typed numbers, with a '|' between them. */
#include "sms/number.h"

#include <assert.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static bool parse(const char *typed, size_t length, struct sms_number *number)
{
	static const char *const countries[] = { "1", "7", "39", "44", "375" };
	struct sms_number again;
	struct fault why;

	if (!number_parse(typed, length, number, &why))
		return false;

	const char *digits = number->text + (number->text[0] == '+');
	bool stable = number_parse(number->text, strlen(number->text), &again, &why);

	assert(stable && strcmp(number->text, again.text) == 0);
	assert(strspn(digits, "0123456789") == strlen(digits));
	for (size_t i = 0; i < COUNT_OF(countries); i++) {
		again = number_international(number, countries[i]);
		assert(again.text[0] == '+' || strcmp(number->text, again.text) == 0);
	}
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	const char *text = (const char *)bytes;
	const char *bar = memchr(text, '|', length);
	size_t first = bar ? (size_t)(bar - text) : length;
	struct sms_number a;
	struct sms_number b;

	if (parse(text, first, &a) && bar && parse(bar + 1, length - first - 1, &b)) {
		assert(number_same(&a, &b) == number_same(&b, &a));
		assert(!number_same(&a, &b) || number_key(&a) == number_key(&b));
	}
	return 0;
}
