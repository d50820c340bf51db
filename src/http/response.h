/* A handler's reply, on its way to the client. */
#pragma once

#include "http/request.h"
#include "http/suspension.h"

/* Turns a reply's JSON into text, if that is still to be done. False if it is too large. */
bool response_prepare(struct reply *reply);
/* Takes the reply's stream, if it has one. Its text must last until the request ends. */
enum MHD_Result response_send(struct http_connection connection, struct request *request);
