/* A running node: journal, databases, scheduler and modems, and what operators may ask of it. */
#pragma once

#include "base/buffer.h"
#include "channel/channel.h"
#include "config/config.h"
#include "feeder/shared_session.h"

struct gateway;

/* Holds `config`. Does not wait for databases or modems. Refuses a state_dir that is in use. */
struct gateway *gateway_start(struct config *config, struct fault *why);
/* Finishes what is in flight, gives back what was claimed, and frees the gateway. */
void gateway_stop(struct gateway *gateway);
/* True if the node cannot go on, and should exit so that it is started afresh. */
bool gateway_failed(struct gateway *gateway, struct fault *why);

/* The rest may be called from any thread. */

/* Reads the configuration file again. If that fails, the old configuration stays. */
MUST_USE bool gateway_reload(struct gateway *gateway, struct fault *why);

/* `modem` NULL means all. A pause outlasts a restart. */
MUST_USE bool gateway_pause(struct gateway *gateway, const char *modem, bool paused,
                            struct fault *why);
MUST_USE bool gateway_reset(struct gateway *gateway, const char *modem, struct fault *why);
/* Waits for the network's reply. */
MUST_USE bool gateway_ussd(struct gateway *gateway, const char *modem, const char *code,
                           struct ussd_reply *reply, struct fault *why);
MUST_USE bool gateway_free_store(struct gateway *gateway, const char *modem, bool unreadable,
                                 int *deleted, struct fault *why);

/* The current one. The caller releases it. */
struct config *gateway_config(struct gateway *gateway);
struct journal *gateway_journal(struct gateway *gateway);

/* Borrows a session, until shared_session_end. On failure `shared->session` says why. */
MUST_USE bool gateway_borrow(struct gateway *gateway, const char *database,
                             struct shared_session *shared);
/* As in feeder.h; confirm_stop.h is what callers want. */
void gateway_ask_for_check(struct gateway *gateway, const char *database);
bool gateway_checked_since(struct gateway *gateway, const char *database, int64_t micros);
/* The last of the journal's changes that this database shows; 0 if that is not known. */
int64_t gateway_written_sequence(struct gateway *gateway, const char *database);
