#include "sms/pdu.h"

#include "base/text.h"

#include <sodium.h>
#include <string.h>

enum {
	PROTOCOL_TYPE_0 = 0x40
};

/* The ranges of TP-Status (TS 23.040 9.2.3.15). */
enum {
	STATUS_RECEIVED = 0x00,
	STATUS_STILL_TRYING = 0x20,
	STATUS_PERMANENT = 0x40,
	STATUS_GAVE_UP = 0x60
};

bool pdu_from_hex(const char *hex, struct pdu *pdu)
{
	size_t octets = strspn(hex, "0123456789ABCDEFabcdef") / 2;

	/* What lies past the limit can only be padding. */
	pdu->length = (size_t)least((int64_t)octets, PDU_MAX_OCTETS);
	return octets > 0 && sodium_hex2bin(pdu->octets, PDU_MAX_OCTETS, hex, 2 * pdu->length, NULL,
	                                    NULL, NULL) == 0;
}

void pdu_to_hex(const struct pdu *pdu, char hex[static 2 * PDU_MAX_OCTETS + 1])
{
	text_hex(hex, pdu->octets, pdu->length);
}

bool deliver_is_silent(const struct sms_deliver *deliver)
{
	return deliver->protocol == PROTOCOL_TYPE_0;
}

enum report_outcome report_outcome(uint8_t status)
{
	if (status == STATUS_RECEIVED)
		return REPORT_DELIVERED;
	return status < STATUS_PERMANENT ? REPORT_PENDING : REPORT_UNDELIVERED;
}

const char *report_meaning(uint8_t status)
{
	static const char *const meanings[UINT8_MAX + 1] = {
		[0x00] = "the phone received it",
		[0x01] = "it was passed on, but delivery is not confirmed",
		[0x02] = "the service centre replaced it with a later message",
		[0x20] = "the network is congested; still trying",
		[0x21] = "the phone is busy; still trying",
		[0x22] = "the phone does not answer; still trying",
		[0x23] = "the service was refused; still trying",
		[0x24] = "the quality of service is not available; still trying",
		[0x25] = "the phone reports an error; still trying",
		[0x40] = "the recipient's network reports an error",
		[0x41] = "the recipient cannot take such a message",
		[0x42] = "the phone refused it",
		[0x43] = "the number cannot be reached",
		[0x44] = "the quality of service is not available",
		[0x45] = "there is no link to the recipient's network",
		[0x46] = "its validity period ran out",
		[0x47] = "the sender deleted it",
		[0x48] = "the service centre's operator deleted it",
		[0x49] = "the service centre does not know the message",
		[0x60] = "the network was congested, and the service centre gave up",
		[0x61] = "the phone was busy, and the service centre gave up",
		[0x62] = "the phone did not answer, and the service centre gave up",
		[0x63] = "the service was refused, and the service centre gave up",
		[0x64] = "the quality of service was not available, and the service centre gave up",
		[0x65] = "the phone reported an error, and the service centre gave up",
	};

	if (meanings[status])
		return meanings[status];
	if (status < STATUS_STILL_TRYING)
		return "the service centre has finished with it, but delivery is not confirmed";
	if (status < STATUS_PERMANENT)
		return "the service centre is still trying";
	return status < STATUS_GAVE_UP ? "it cannot be delivered" : "the service centre gave up";
}
