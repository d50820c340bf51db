/* The framing of SMPP 3.4 (3.2), and its numbers (5.1). */
#pragma once

#include "base/buffer.h"

enum {
	SMPP_HEADER_SIZE = 16,
	SMPP_LONGEST_PDU = 70000 /* a full message_payload, and the fields around it */
};

/* Added to a request's command. Alone, it is generic_nack. */
#define SMPP_RESPONSE 0x80000000U

enum smpp_command {
	SMPP_BIND_RECEIVER = 0x01,
	SMPP_BIND_TRANSMITTER = 0x02,
	SMPP_SUBMIT_SM = 0x04,
	SMPP_DELIVER_SM = 0x05,
	SMPP_UNBIND = 0x06,
	SMPP_BIND_TRANSCEIVER = 0x09,
	SMPP_ENQUIRE_LINK = 0x15,
	SMPP_ALERT_NOTIFICATION = 0x102,
	SMPP_DATA_SM = 0x103
};

/* Of optional fields (5.3.2). */
enum smpp_tag {
	SMPP_RECEIPTED_MESSAGE_ID = 0x001E,
	SMPP_SAR_MSG_REF_NUM = 0x020C,
	SMPP_SAR_TOTAL_SEGMENTS = 0x020E,
	SMPP_SAR_SEGMENT_SEQNUM = 0x020F,
	SMPP_NETWORK_ERROR_CODE = 0x0423,
	SMPP_MESSAGE_PAYLOAD = 0x0424,
	SMPP_MESSAGE_STATE = 0x0427
};

enum smpp_ton {
	SMPP_TON_UNKNOWN = 0,
	SMPP_TON_INTERNATIONAL = 1,
	SMPP_TON_NETWORK = 3,
	SMPP_TON_ALPHANUMERIC = 5
};

/* Of data_coding (5.2.19). From SMPP_CODING_GSM_SCHEMES on, it is TP-DCS. */
enum smpp_coding {
	SMPP_CODING_DEFAULT = 0,
	SMPP_CODING_ASCII = 1,
	SMPP_CODING_LATIN1 = 3,
	SMPP_CODING_OCTETS = 4,
	SMPP_CODING_UCS2 = 8,
	SMPP_CODING_GSM_SCHEMES = 0x10,
	SMPP_CODING_WITH_CLASS = 0xF0
};

enum {
	SMPP_ESM_HAS_HEADER = 0x40
};

/* Someone else's bytes. Taking more than there are gives nothing, and sets `cut_short`. */
struct smpp_bytes {
	const uint8_t *at;
	size_t length;
	bool cut_short;
};

struct smpp_bytes smpp_take(struct smpp_bytes *in, size_t length);
uint32_t smpp_take_number(struct smpp_bytes *in, size_t octets);
/* Up to a NUL, which it passes over. Without one it takes all, and `in` is cut short. */
struct smpp_bytes smpp_take_text(struct smpp_bytes *in);
/* Copies what fits, up to a NUL and without outer spaces; what is not printable ASCII is '?'. */
void smpp_copy_word(char *to, size_t size, struct smpp_bytes from);

struct smpp_pdu {
	uint32_t command;
	uint32_t status;
	uint32_t sequence;
	struct smpp_bytes body;
};

enum smpp_framing {
	SMPP_WHOLE,
	SMPP_INCOMPLETE,
	SMPP_GARBAGE /* nothing after it can be read */
};

/* Takes from `in` only if the PDU is whole. */
enum smpp_framing smpp_take_pdu(struct smpp_bytes *in, struct smpp_pdu *pdu);

/* Returns the place that smpp_end_pdu needs, once the body has been added. */
size_t smpp_begin_pdu(struct buffer *out, uint32_t command, uint32_t status, uint32_t sequence);
void smpp_end_pdu(struct buffer *out, size_t start);
void smpp_put_number(struct buffer *out, uint32_t number, size_t octets);
/* NULL counts as "". */
void smpp_put_text(struct buffer *out, const char *text);
