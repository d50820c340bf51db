/* What the codec's tests share. */
#pragma once

#include "sms/join.h"

#include <jansson.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

/* From a sequence that is the same in every run. */
uint32_t sample_below(uint32_t limit);

/* A file of JSON lines, as an array. */
json_t *samples_load(const char *path);
const char *sample_text(const json_t *sample, const char *key);
json_int_t sample_number(const json_t *sample, const char *key);

/* These fail the test if the codec refuses. */
struct pdu sample_pdu(const char *hex);
struct sms_tpdu sample_decode(const char *hex);
struct sms_plan sample_plan(const struct sms_content *content);

void assert_part_says(const struct sms_user_data *part, const char *text);
