/* What the routes that make or change an account share. */
#pragma once

#include "http/request.h"

/* Copies it without the spaces around it, which a phone's keyboard adds. */
void copy_trimmed(char *to, size_t size, const char *name);
MUST_USE bool take_account_name(struct request *request, struct account *account);
MUST_USE bool take_new_password(struct request *request, const char *field, struct account *user);

MUST_USE bool change_account(struct request *request, enum account_condition condition,
                             enum account_change change, const struct account *account);
