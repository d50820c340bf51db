#pragma once

#include "http/request.h"

/* Signs in a user who has been checked already, and answers with the session and its cookie. */
void answer_new_session(struct request *request, const struct account *user);
