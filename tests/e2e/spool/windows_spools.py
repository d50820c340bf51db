"""Spool folders in the Windows build, under Wine. `make test-windows` runs this."""
import os
import subprocess
from pathlib import Path

from harness import spawn, wait_until
from harness.simulator import decode_air
from harness.spools import Folders, split_smstools
from harness.wine import Wine, windows_path

PROGRAM = Path(os.environ["SMSBRIDGE_WINDOWS"]).resolve() / "smsbridge.exe"
# It keeps a half-written file open until its input ends.
SLOW_WRITER = r"""
#include <stdio.h>
int main(int count, char **words)
{
    FILE *file = fopen(words[count - 1], "wb");
    fputs("To: 15555550104\r\n\r\nbegun", file);
    fflush(file);
    getchar();
    fputs(", ended", file);
    return fclose(file);
}
"""
BATCH = r"""@echo To: 15555550101> %1\batch
@echo.>> %1\batch
@echo from a batch file>> %1\batch
"""


def test_files_go_once_and_whole_and_come_back(make_simulator, tmp_path):
    simulator, log = make_simulator(tcp=True), tmp_path / "log"
    smstools, gammu = Folders(tmp_path / "my spool"), Folders(tmp_path / "短信")
    subprocess.run(["x86_64-w64-mingw32-gcc-posix", "-xc", "-", "-o", tmp_path / "writer.exe"],
                   input=SLOW_WRITER, text=True, check=True)
    (tmp_path / "send.bat").write_text(BATCH, newline="\r\n")
    (tmp_path / "black").write_bytes(b"15555550666\r\n")
    config = tmp_path / "smsbridge.conf"
    config.write_text(
        f"[service]\nstate_dir = state\n[http]\nlisten = off\n"
        f"[modem m]\ndevice = {simulator.device}\n" + "".join(
            f"[spool {name}]\nformat = {name}\nblacklist = black\n" + "".join(
                f"{kind} = {windows_path(folders.root / kind)}\n"
                for kind in ("outgoing", "sent", "failed", "incoming"))
            for name, folders in (("smstools", smstools), ("gammu", gammu))))

    def texts():
        return sorted(message.text for message in decode_air(simulator.air()))

    with Wine(tmp_path) as wine, open(log, "w") as output:
        options = {"cwd": tmp_path, "env": wine.environment, "stdout": output, "stderr": output}
        writer = spawn(["wine", "writer.exe", windows_path(smstools.outgoing / "slow")],
                       stdin=subprocess.PIPE, **options)
        wait_until(lambda: smstools.files("outgoing").get("slow"), log.read_text)
        service = spawn(["wine", PROGRAM, "run", "--config", windows_path(config)], **options)
        wait_until((smstools.outgoing / ".smsbridge/lock").exists, log.read_text)
        wine.run("cmd", "/c", "send.bat", windows_path(smstools.outgoing), cwd=tmp_path)
        smstools.drop("通知 é.txt", "\ufeffTo: 15555550102\r\n\r\n你好\r\n")
        smstools.drop("listed", "To: 15555550666\r\n\r\nno")
        gammu.drop("OUT+15555550103.TXT", "привет".encode("utf-16"))
        assert list(smstools.wait("sent", 2)) == ["batch", "通知 é.txt"]
        assert list(gammu.wait("sent", 1)) == ["OUT+15555550103.TXT"]
        assert b"blacklist" in smstools.wait("failed", 1)["listed"]
        assert texts() == ["from a batch file", "привет", "你好"]

        writer.stdin.close()
        smstools.wait("sent", 3)
        assert texts() == ["begun, ended", "from a batch file", "привет", "你好"]

        simulator.receive("ответ", sender='a:b"c?', sent_at=1700000000)
        assert gammu.wait("incoming", 1) == {"IN20231114_221320_00_a_b_c__00.txt": "ответ".encode()}
        [received] = smstools.wait("incoming", 1).values()
        assert split_smstools(received)[1] == "ответ".encode()
        assert not smstools.taken() and not smstools.names("outgoing")
    service.wait()
    writer.wait()
