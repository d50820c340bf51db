/* What a command_status means (SMPP 3.4, 5.1.3). */
#pragma once

#include "channel/channel.h"

enum smpp_status {
	SMPP_OK = 0x00,
	SMPP_INVALID_COMMAND = 0x03,
	SMPP_NOT_BOUND = 0x04,
	SMPP_QUEUE_FULL = 0x14,
	SMPP_THROTTLED = 0x58,
	SMPP_PERMANENT_ERROR = 0x65
};

/* Sets `outcome` and `why`, for a part that the centre has not taken. */
void smpp_judge_refusal(const struct smpp_config *config, const struct channel_part *part,
                        uint32_t status, struct submit_result *result);

/* Says what is wrong, and what to do about it. */
void smpp_explain_refused_bind(uint32_t command, uint32_t status, struct fault *why);
