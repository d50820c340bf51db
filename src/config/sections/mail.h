#pragma once

#include "config/values.h"

struct mail_config {
	char *url;
	char *user;
	char *password;
	char *from;
	bool allow_plain;
	char *ca_file;
	msec timeout;
};

extern const struct text_form form_mail_address;
