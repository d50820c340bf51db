"""Setting the wall clock of one service."""
from pathlib import Path


def set_clock(gateway, offset):
    """The service alone sees the wall clock so many seconds ahead. Call it before the start too."""
    [library] = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
    draft = gateway.folder / "clock.new"
    draft.write_text(f"{offset:+d}\n")
    gateway.wrapper = [
        "env", f"LD_PRELOAD={library}", "FAKETIME_NO_CACHE=1", "FAKETIME_DONT_FAKE_MONOTONIC=1",
        f"FAKETIME_TIMESTAMP_FILE={draft.replace(draft.with_suffix(''))}",
        "FAKETIME_FORCE_MONOTONIC_FIX=0", "ASAN_OPTIONS=verify_asan_link_order=0"]
