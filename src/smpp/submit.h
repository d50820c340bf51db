/* Writing the body of a submit_sm. */
#pragma once

#include "channel/channel.h"

struct sms_style smpp_style(const struct smpp_config *config);

/* False if SMPP cannot carry the part. */
MUST_USE bool smpp_submit_check(const struct channel_part *part, struct fault *why);

/* For a part that has passed the check. */
void smpp_put_submit(struct buffer *out, const struct smpp_config *config,
                     const struct channel_part *part);
