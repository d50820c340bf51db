/* Asking a modem what it is, and which SIM it holds. What it will not tell comes back empty. */
#pragma once

#include "channel/channel.h"
#include "modem/at.h"

enum {
	IMEI_BODY = 14 /* digits before the check digit */
};

/* Fills `family` and `model`. `family` is the configured one, or NULL. */
const struct modem_profile *identity_ask_make(struct at *at, const char *family,
                                              struct channel_info *info);
void identity_ask_imei(struct at *at, struct channel_info *info);
void identity_ask_iccid(struct at *at, const struct modem_profile *profile,
                        struct channel_info *info);
enum at_status identity_ask_imsi(struct at *at, char *imsi, size_t size);

/* `a` is as a modem gave it, and may lack the check digit. */
bool identity_same_imei(const char *a, const char *b);
