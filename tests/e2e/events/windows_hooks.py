"""Hooks in the Windows build, under Wine. `make test-windows` runs this."""
import os
import subprocess
from pathlib import Path

from harness import spawn, wait_until
from harness.wine import Wine, windows_path

PROGRAM = Path(os.environ["SMSBRIDGE_WINDOWS"]).resolve() / "smsbridge.exe"
AWKWARD = 'a" & echo x > made.txt & (%PATH%) ^|\r\n你好 \\'
# It writes what it was given to the file that its first argument names, and then fails or hangs.
RECORDER = r"""
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>
int wmain(int count, wchar_t **words)
{
    FILE *record = _wfopen(words[1], L"wb");
    words[0] = _wgetenv(L"SMSBRIDGE_BODY");
    words[1] = _wgetenv(L"HUSH") ? L"leaked" : L"";
    for (int i = 0; i < count; i++)
        fwrite(words[i], 2, wcslen(words[i]) + 1, record);
    fclose(record);
    fputs("my complaint\n", stderr);
    Sleep(count == 2 ? INFINITE : 0);
    return 3;
}
"""


def test_a_text_stays_text_and_the_time_limit_ends_the_job(make_simulator, tmp_path):
    simulator, hooks, log = make_simulator(tcp=True), tmp_path / "my hooks (1)", tmp_path / "log"
    hooks.mkdir()
    subprocess.run(["x86_64-w64-mingw32-gcc-posix", "-municode", "-xc", "-", "-o",
                    hooks / "recorder.exe"], input=RECORDER, text=True, check=True)
    (hooks / "batch.bat").write_text('@echo %1 %2 %SMSBRIDGE_BODY% >"%~dp0said"\n'
                                     '@echo %SMSBRIDGE_BODY_HEX% >"%~dp0hex"\n', newline="\r\n")
    (hooks / "slow.cmd").write_text('@"%~dp0recorder.exe" "%~dp0slow"\n', newline="\r\n")
    config = tmp_path / "smsbridge.conf"
    config.write_text(
        f"[service]\nstate_dir = state\n[http]\nlisten = off\n"
        f"[modem m]\ndevice = {simulator.device}\n"
        f"[hook exe]\nevents = received\ncommand = {hooks.name}\\recorder.exe\n"
        f'argument = {windows_path(hooks / "record")}\nargument = a "b\\" c\\\n'
        f"[hook batch]\nevents = received\n"
        f"command = {hooks.name}\\batch.bat\nargument = two words\n"
        f"[hook slow]\nevents = received\ncommand = {hooks.name}\\slow.cmd\ntimeout = 5s\n")
    with Wine(tmp_path) as wine, open(log, "w") as output:
        service = spawn(["wine", PROGRAM, "run", "--config", windows_path(config)], cwd=tmp_path,
                        env={**wine.environment, "HUSH": "1"}, stdout=output, stderr=output)
        simulator.receive(AWKWARD)
        wait_until(lambda: all(word in log.read_text() for word in ("timeout", "3: my complaint"))
                   and (hooks / "hex").exists(), log.read_text)
        assert (hooks / "slow").exists()
        running = wine.run("winedbg", "--command", "info proc")
        assert "smsbridge.exe" in running and "recorder.exe" not in running
    service.wait()
    assert (hooks / "record").read_bytes().decode("utf-16le").split("\0") \
        == [AWKWARD, "", 'a "b\\" c\\', "1", ""]
    assert (hooks / "said").read_bytes().split()[:7] \
        == b'"two words" 1 a echo x made.txt'.split()
    assert bytes.fromhex((hooks / "hex").read_text()).decode() == AWKWARD
    assert not list(tmp_path.rglob("made.txt"))
