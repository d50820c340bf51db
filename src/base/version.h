#pragma once

#define SMSBRIDGE_VERSION "0.1.0"
