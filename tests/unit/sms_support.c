#include "sms_support.h"

uint32_t sample_below(uint32_t limit)
{
	static uint64_t state = 23038;

	state = state * 6364136223846793005U + 1442695040888963407U;
	return (uint32_t)(state >> 32) % limit;
}

json_t *samples_load(const char *path)
{
	FILE *file = fopen(path, "rb");
	json_t *samples = json_array();
	char line[16384];

	assert_non_null(file);
	while (fgets(line, sizeof(line), file))
		assert_int_equal(json_array_append_new(samples, json_loads(line, 0, NULL)), 0);
	fclose(file);
	assert_true(json_array_size(samples) > 0);
	return samples;
}

const char *sample_text(const json_t *sample, const char *key)
{
	return json_string_value(json_object_get(sample, key));
}

json_int_t sample_number(const json_t *sample, const char *key)
{
	return json_integer_value(json_object_get(sample, key));
}

struct pdu sample_pdu(const char *hex)
{
	struct pdu pdu;

	assert_true(pdu_from_hex(hex, &pdu));
	return pdu;
}

struct sms_tpdu sample_decode(const char *hex)
{
	struct pdu pdu = sample_pdu(hex);
	struct sms_tpdu tpdu;
	struct fault why;

	if (!pdu_decode(&pdu, &tpdu, &why))
		fail_msg("%s: %s", hex, why.text);
	return tpdu;
}

struct sms_plan sample_plan(const struct sms_content *content)
{
	struct sms_plan plan;
	struct fault why;

	assert_true(sms_plan(content, &plan, &why));
	return plan;
}

void assert_part_says(const struct sms_user_data *part, const char *text)
{
	struct sms_joined joined;

	sms_join(&part, 1, &joined);
	assert_string_equal(buffer_text(&joined.text), text);
	assert_int_equal(joined.text.length, strlen(text));
	sms_joined_free(&joined);
}
