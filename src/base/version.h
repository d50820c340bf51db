#pragma once

#define SMSBRIDGE_VERSION "0.2.0"
