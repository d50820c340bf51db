"""Each quirk shows in a dialogue, and the same dialogue without the quirk does not show it."""
import re
import time

import pytest

from harness import ROOT
from harness.at_host import HELLO, PHONE, Host

CENTRE = "0791447700090000"
SEND = ["AT+CMGS=18", HELLO + "\x1a"]
SEND_NATIONAL = ["AT+CMGS=18", "0021000B817007900030F4000005C8329BFD06\x1a"]
SEND_HOME = ["AT+CMGS=18", "0021000C91447700090043000005C8329BFD06\x1a"]
STORED, DIRECT, ACKED = "AT+CNMI=2,1,0,2,0", "AT+CNMI=2,2,0,1,0", "AT+CSMS=1;+CNMI=2,2,0,1,0"
USSD = 'AT+CUSD=1,"*100#",15'


def receive(sim):
    sim.receive("Hello")


def receive_long(sim):
    sim.receive("x" * 200)


def overfill(sim):
    sim.receive("Hello", count=11)


def report(sim):
    sim.report(1, PHONE)


def lock(sim):
    sim.set(pin="1234")


def slow(sim):
    sim.set(quirk_ms=600000)


def setting(**settings):
    return lambda sim: sim.set(**settings)


def quirk(name):
    return lambda sim: sim.quirks(name)


def pause(_):
    """Outlasts `quirk_ms` and `ussd_ms`. The next control command runs whatever has fallen due."""
    time.sleep(0.02)


UCS2 = 'AT+CSCS="UCS2"'
READ = [receive, "AT+CMGR=1"]

# name: (steps, what the host then has read). A step is a line to write, or a function.
QUIRKS = {
    "bare_prompt": (SEND, "\r\n>\r\n"),
    "repeat_prompt": (["AT+CMGS=18", "", "\x1b"], "> \r\n> "),
    "stubborn_echo": (["AT+CSQ"], r"AT\+CSQ"),
    "lf_only": (["AT"], "^\nOK\n"),
    "doubled_line_ends": (["AT"], "OK\r\n\r\n"),
    "cr_cr_lf": (["AT"], "OK\r\r\n"),
    "blank_lines": (["AT"], "^\r\n\r\n\r\nOK"),
    "command_not_support": (["AT+NONE"], "COMMAND NOT SUPPORT"),
    "modem_error": (["AT+NONE"], "MODEM ERROR: 3"),
    "cpin_no_ok": (["AT+CPIN?", pause], r"READY\r\n\Z"),
    "cpin_late_ok": ([slow, "AT+CPIN?", "AT+CSQ"], r"READY\s+\+CSQ"),
    "cpin_ok_only": (["AT+CPIN?"], "^\r\nOK"),
    "cpin_quoted": (["AT+CPIN?"], '"READY"'),
    "cpin_no_space": (["AT+CPIN?"], ":READY"),
    "sleeps": ([pause, "AT+CSQ", slow, "AT"], "^\r\nOK"),
    "clac_silent": (["AT+CLAC"], r"\A\Z"),
    "clac_private": (["AT+CLAC"], r"\+CLAC:&C"),
    "identity_prefixed": (["AT+CGMI"], "CGMI: smsbridge"),
    "identity_quoted": (["AT+CGMI"], '"smsbridge"'),
    "notice_inside_reply": ([slow, STORED, "ATE1", receive, "AT+CSQ"], r"AT\+CSQ\s+\+CMTI"),
    "notice_inside_listing": ([slow, STORED, receive, "AT+CMGL=4"], r"FD06\s+\+CMTI"),
    "notices_during_send": ([STORED, SEND[0], receive, SEND[1]], r"CMTI.*\s+\+CMGS"),
    "toolkit_after_send": (SEND, r'OK\s+#STN: 150,1,""'),
    "toolkit_before_reply": (["AT+CSQ"], r"#STN.*\s+\+CSQ"),
    "cds_spare_comma": ([DIRECT, report], r"\+CDS: ,25"),
    "cmt_no_comma": ([DIRECT, receive], r"\+CMT: \d"),
    "chatter": ([pause, "AT"], r"\^[A-Z]+:"),
    "chatter_unstoppable": (["AT^CURC=0", pause], r"ERROR\s+\^[A-Z]+:"),
    "storage_nag": ([pause, "AT"], "ZUSIMR:2"),
    "notices_elsewhere": ([STORED, receive, "AT^PORTSEL=1", receive], r'OK\s+OK\s+\+CMTI: "SM",2'),
    "notices_lost": ([STORED, "AT^PORTSEL=1", receive], r"ERROR\s+\Z"),
    "creg_after_ok": (["AT+CREG=2"], r"OK\s+\+CREG: 1"),
    "no_ds1": (["AT+CNMI=2,1,0,1,0"], "303"),
    "no_ds2": ([STORED], "303"),
    "no_mode2": (["AT+CNMI=1,1", "AT+CNMI=2,1"], r"OK\s+\+CMS ERROR"),
    "no_direct_messages": (["AT+CNMI=2,2"], "303"),
    "ds1_needs_mode1": (["AT+CNMI=1,1,0,1", "AT+CNMI=2,1,0,1"], r"OK\s+\+CMS ERROR"),
    "bfr_must_be_1": (["AT+CNMI=2,1,0,2,1", STORED], r"OK\s+\+CMS ERROR"),
    "direct_needs_csms1": ([DIRECT, ACKED], r"303[\s\S]*OK"),
    "cnmi_overstated": ([quirk("no_ds1"), "AT+CNMI=?"], r"\(0,1,2\)"),
    "receives_only_unannounced": ([STORED, receive, "AT+CNMI=2,0", "AT+CMGL"],
                                  r"^\s+OK\s+OK\s+\+CMGL"),
    "csms_stuck_at_1": (["AT+CSMS=0;+CSMS?"], "CSMS: 1,1,1,1"),
    "csms_128": (["AT+CSMS?"], "CSMS: 128"),
    "no_cnma": (["AT+CNMA"], "\nERROR"),
    "cnma_bare_only": ([ACKED, receive, "AT+CNMA=1", "AT+CNMA"], r"\nERROR\s+OK"),
    "cnma_needs_argument": ([ACKED, receive, "AT+CNMA", "AT+CNMA=1"], r"\nERROR\s+OK"),
    "cds_ack_refused": ([ACKED, report, "AT+CNMA", report], r"340\s+\Z"),
    "cdsi_wrong_store": ([STORED, report, "AT+CMGR=1"], r'CDSI: "SM",1\s+\+CMS ERROR: 321'),
    "stored_reports_lost": ([STORED, report, 'AT+CPMS="SR";+CMGR=8'], r'"SR",8[\s\S]*321'),
    "reports_with_messages": ([STORED, report, "AT+CMGR=1"], r'CDSI: "SM",1\s+\+CMGR'),
    "routed_and_stored": ([DIRECT, receive], r"\+CMT: [\s\S]*\+CMTI"),
    "says_memory_full": ([overfill], r'\^SMMEMFULL:"SM"'),
    "full_store_blocks_sending": ([overfill, *SEND], "322"),
    "index_from_0": ([STORED, receive], '"SM",0'),
    "index_gaps": ([receive_long, "AT+CMGL=4"], r"CMGL: 3,[\s\S]*CMGL: 6,"),
    "header_no_alpha": (READ, "CMGR: 0,24"),
    "header_no_status": (READ, "CMGR: ,,24"),
    "header_length_only": (READ, "CMGR: 24"),
    "header_with_index": (READ, "CMGR: 1,0,,24"),
    "header_quoted_alpha": (READ, 'CMGR: 0,"",24'),
    "pdu_on_header_line": (READ, "24," + CENTRE),
    "glued_listing": ([receive, receive, "AT+CMGL=4"], r"FD06\+CMGL: 2"),
    "pdu_comma_zero": (READ, "FD06,0\r"),
    "length_counts_centre": (READ, "0,,32"),
    "empty_slot_ok": (["AT+CMGR=1"], "^\r\nOK"),
    "empty_slot_500": (["AT+CMGR=1"], "500"),
    "empty_slot_00": (["AT+CMGR=1"], "\n00\r"),
    "empty_slot_ff": (["AT+CMGR=1"], "\n00FFFF"),
    "padded_records": (READ, "FD06(FF){143}\r"),
    "junk_after_pdu": (READ, r"FD06\w"),
    "empty_centre": (READ, "\n00.40B91"),
    "centre_type_only": (READ, "\n0191.40B91"),
    "no_centre": (READ, "\n.40B91"),
    "cut_reports": ([STORED, report, 'AT+CPMS="SR";+CMGR=1'], r"\n000000FF00\w{30,46}\r"),
    "cpms_exactly_three": (['AT+CPMS="SM","SM"'], "ERROR"),
    "cpms_at_most_two": (['AT+CPMS="SM","SM","SM"'], "ERROR"),
    "sr_not_third_store": (['AT+CPMS="SR","SR"', 'AT+CPMS="SR","SR","SR"'], r"OK\s+\+CMS ERROR"),
    "cpms_no_counts": (['AT+CPMS="SM"'], "^\r\nOK"),
    "cpms_nested_brackets": (["AT+CPMS=?"], r"\(\("),
    "cpms_no_brackets": (["AT+CPMS=?"], 'CPMS: "SM"'),
    "receives_into_me": ([STORED, receive], 'CMTI: "ME"'),
    "stale_count": ([slow, STORED, receive, "AT+CPMS?"], r'CMTI[\s\S]*CPMS: "SM",0'),
    "delete_takes_all_parts": ([receive_long, "AT+CMGD=1", "AT+CMGD=2"], r"OK\s+\+CMS ERROR: 321"),
    "falls_to_text_mode": (READ, r'"REC UNREAD".*\nHello'),
    "wordy_errors": (["AT+CMGR=1"], "invalid memory index"),
    "boots_cmee_2": (["ATZ", "AT+CMGR=1"], "invalid memory index"),
    "busy_515": ([setting(busy_ms=600000), lock, "AT+CPIN=1234", "AT+CMGF=0"], "515"),
    "arrival_breaks_send": ([SEND[0], receive, SEND[1]], "512"),
    "no_cpinr": (['AT+CPINR="SIM PIN"'], "ERROR"),
    "locked_refuses_atz": ([lock, "ATZ"], "ERROR"),
    "radio_off_after_unlock": ([lock, "AT+CPIN=1234", "AT+CFUN?"], "CFUN: 0"),
    "creg_searching_on_lte": (["AT+CREG?;+CEREG?"], r"CREG: 0,2\s+\+CEREG: 0,1"),
    "creg_denied_on_lte": (["AT+CREG?;+CEREG?"], r"CREG: 0,3\s+\+CEREG: 0,1"),
    "creg_error_on_lte": (["AT+CREG?", "AT+CEREG?"], r"ERROR\s+\+CEREG: 0,1"),
    "creg_padded": (["AT+CREG=2;+CREG?"], "CREG:002,001"),
    "creg_unquoted": (["AT+CREG=2;+CREG?"], "2,1,8B37"),
    "creg_spaces": (["AT+CREG?"], "0, 1"),
    "creg_extra_fields": (["AT+CREG?"], ",7,,,"),
    "cereg_as_cgreg": (["AT+CEREG?"], "CGREG: 0,1"),
    "csca_error": (["AT+CSCA?"], "330"),
    "csca_ucs2": (["AT+CSCA?"], '"002B0034'),
    "csca_unquoted": (["AT+CSCA?"], r"CSCA: \+44"),
    "csca_no_plus": (["AT+CSCA?"], '"447700900000",145'),
    "cmgs_second_field": (SEND, "CMGS: 0,"),
    "report_international": ([DIRECT, *SEND_NATIONAL], "0C91447700090043"),
    "report_national": ([DIRECT, *SEND_HOME], "0B817007900030F4"),
    "varying_centre": ([DIRECT, report, report], r"\n(\w{16})[\s\S]*\n(?!\1)0791"),
    "bad_zone": ([DIRECT, report], r"C2\w{12}C200\r"),
    "pending_report_first": ([DIRECT, *SEND], r"21\s+\+CDS: 25\s+\w+00\r"),
    "report_before_answer": ([DIRECT, *SEND], r"\+CDS[\s\S]*\+CMGS"),
    "no_cmms": (["AT+CMMS=2"], "ERROR"),
    "cmms_ineffective": (["AT+CMMS=2", *SEND, *SEND], "link_setups=2"),
    "ussd_packed": ([USSD, 'AT+CUSD=1,"AA180C3602",15', pause], r'ERROR[\s\S]*0,"D977'),
    "ussd_mode_switch": ([quirk("ussd_packed"), "AT^USSDMODE=0", USSD, pause], "Your balance"),
    "ussd_raw_gsm": ([setting(ussd_reply="Sä"), USSD, pause], '"S{"'),
    "ussd_ucs2": ([USSD, pause], r'"0059006F\w+",72'),
    "ussd_unquoted": ([USSD, pause], "0,Your"),
    "ussd_no_scheme": ([USSD, pause], '34"\r'),
    "ussd_junk": ([USSD, pause], "15[^\r]"),
    "ussd_before_ok": ([USSD, pause], r"CUSD.*\s+OK"),
    "ussd_separate_end": ([USSD, pause], r"15\s+\+CUSD: 2"),
    "ussd_low_bytes": ([setting(ussd_reply="руб"), USSD, pause], '"@C1",72'),
    "ussd_plain_requests": ([UCS2, USSD, pause], '"0059006F'),
    "ussd_always_packs_replies": ([USSD, pause], '0,"D977'),
    "ussd_stale_buffer": ([setting(ussd_reply="руб"), USSD, pause], "04310000FFFF"),
    "no_ucs2": ([UCS2], "ERROR"),
    "results_off": ([lambda sim: sim.at("ATZ"), "AT+CSQ"], r"\A(?![\s\S]*OK)"),
    "cnma_zero_only": ([ACKED, receive, "AT+CNMA", "AT+CNMA=0"], r"ERROR\s+OK"),
    "hides_ack_need": ([DIRECT, receive, "AT+CNMA"], r"\A(?![\s\S]*340)"),
    "says_sms_full": ([overfill], r"\+SMS FULL"),
    "listing_silent": (["AT+CMGL=4"], r"\A\Z"),
    "listing_empty": ([receive, "AT+CMGL=4"], r"\A\s+OK"),
    "cmgd_needs_flag": ([receive, "AT+CMGD=1", "AT+CMGD=1,0"], r"ERROR\s+OK"),
    "me_not_third_store": (['AT+CPMS="ME","ME","ME"'], "302"),
    "announces_unstored": ([STORED, receive], r"\+CMTI: ,-1"),
    "cdma_messages": ([STORED, receive], r"\$QCMTI"),
    "cfun0_sleeps": (["AT+CFUN=4"], "ERROR"),
    "autobaud": ([lambda sim: sim.restart(), "AT", "AT", "AT"], r"^AT\rAT\rAT\r\s+OK"),
    "drops_fast_input": (["AT" + " " * 100, pause, "\x1b"], r"\A\Z"),
    "cfun1_restarts": ([setting(reset_ms=0), "AT+CFUN=1", pause, pause, pause], "resets=1"),
}
COUNTED = re.compile(r"(\w+)=\d+$")
END = "<end>"


def converse(sim, steps):
    """What the host reads. A control command comes after all that the host wrote before it."""
    with Host(sim.device) as host:
        host.set_up()
        for step in steps:
            if callable(step):
                step(sim)
            else:
                host.write(step if step.endswith(("\x1a", "\x1b")) else step + "\r")
            sim.state()
        sim.emit(END)
        return host.until(END)[:-len(END)]


def shows(make_simulator, name, enabled):
    steps, pattern = QUIRKS[name]
    sim = make_simulator(report_ms=0, ussd_ms=1, quirk_ms=5)
    # ATZ brings in the quirks that otherwise act at power-on.
    switch = [quirk(name), lambda sim: sim.at("ATZE0+CMEE=1")] if enabled else []
    heard = converse(sim, switch + steps)
    if counted := COUNTED.match(pattern):
        heard = f"{counted[1]}={sim.state()[counted[1]]}"
    return bool(re.search(pattern, heard)), heard


@pytest.mark.parametrize("name", QUIRKS)
def test_a_quirk_shows_only_when_it_is_on(make_simulator, name):
    for enabled in True, False:
        seen, heard = shows(make_simulator, name, enabled)
        assert seen == enabled, repr(heard)


def test_renamed_after_reset(make_simulator):
    sim = make_simulator(quirks=["renamed_after_reset"], reset_ms=1)
    sim.at("AT+CFUN=1,1")
    sim.wait_for_state(lambda state: state["plugged"])
    assert [path.name for path in sim.folder.glob("modem*")] == ["modem0-1"]


def test_the_manual_and_these_tests_cover_every_quirk_and_setting(simulator):
    manual = (ROOT / "docs" / "simulator.md").read_text()
    names = re.findall(r"X\((\w+)\)", (ROOT / "src" / "sim" / "quirks.h").read_text())
    assert set(names) == {*QUIRKS, "renamed_after_reset"}
    assert [name for name in [*names, *simulator.state()["settings"]]
            if f"`{name}`" not in manual] == []
