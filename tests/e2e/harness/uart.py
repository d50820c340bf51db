"""Runs the real libserialport on the simulator's ptys."""
import os
import subprocess

from . import ROOT


def uart_environment(folder):
    """Builds the interposer in `folder`. With these variables, "serial:PTY" is a serial port."""
    library = folder / "pty_as_uart.so"
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library,
                    ROOT / "tests/e2e/interposer/pty_as_uart.c"], check=True)
    return {"LD_PRELOAD": str(library),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}
