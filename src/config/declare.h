/* For the tables in sections/, where each setting is declared once. */
#pragma once

#include "config/settings.h"

/* Each table says through OWNER which struct its settings fill. */
#define FIELD(field, kind) .name = #field, .offset = offsetof(OWNER, field), .type = &(kind)
#define LIMIT(name_, field) .name = (name_), .offset = offsetof(OWNER, limits.field)
#define RANGE(low, high) .lowest = (low), .highest = (high)

#define NUMBER(field, low, high) FIELD(field, type_number), RANGE(low, high)
#define DURATION(field, low, high) FIELD(field, type_duration), RANGE(low, high)
#define SWITCH(field) FIELD(field, type_switch)
#define CHOICE(field, names) FIELD(field, type_choice), .choices = (names)
#define TEXT(field, kind) FIELD(field, type_text), .form = &(kind)
#define LIST(field, kind) FIELD(field, type_list), .form = &(kind)
#define REPEATED(field, kind) FIELD(field, type_repeated), .form = &(kind)
#define QUOTA(field) LIMIT("limit_" #field, field), .type = &type_number, RANGE(0, BILLION)

#define PHONE_ID                                                                                   \
	TEXT(phone_id, form_phone_id),                                                             \
		.help = "With `layout = gammu`: the PhoneID that rows name in `SenderID`, and "    \
			"that is written to Gammu's tables. Unset: the section's name."

#define REOPENS .reload = RELOAD_REOPENS
#define RESTART .reload = RELOAD_NEEDS_RESTART

#define YEAR (365 * DAY)
#define BILLION 1000000000

extern const struct setting service_settings[], http_settings[], sending_settings[],
	receiving_settings[], database_settings[], modem_settings[], group_settings[],
	webhook_settings[], smpp_settings[], hook_settings[], rule_settings[], mail_settings[],
	spool_settings[], sendsms_settings[];
