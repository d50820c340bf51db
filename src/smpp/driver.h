/* An SMPP link, behind the interface of a channel. */
#pragma once

#include "channel/channel.h"

extern const struct channel_driver smpp_channel;
