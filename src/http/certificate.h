/* The process's TLS certificate. Each reload reads its files again; a bad pair leaves the old. */
#pragma once

#include "gateway/gateway.h"

#include <gnutls/abstract.h>

/* Reads the files that [http] names. After a success, call certificate_close. */
MUST_USE bool certificate_open(struct gateway *gateway, struct fault *why);
/* Once no port uses it. Harmless if it is not open. */
void certificate_close(void);

/* Reads the files if there was a reload since the last time. False while the old pair stays. */
bool certificate_follow_reload(struct fault *why);

/* Gives GnuTLS the certificate for one handshake. */
gnutls_certificate_retrieve_function3 certificate_for_handshake;
