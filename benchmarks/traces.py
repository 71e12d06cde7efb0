"""CPU time and peak memory of `netduel trace`, at two sizes, beside tshark.

python benchmarks/traces.py [FRACTION]    # of the full sizes, which need 1.4 GB in TMPDIR
"""

import json
import os
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from netduel.installed import PROGRAMS

ASCII_BYTES, PACKETS = 1e9, 1e6
SIMULATED, INTERVAL_S = 4096, 0.001
FIELDS = ["frame.time_epoch", "frame.len", "ip.src", "ip.dst", "udp.srcport", "udp.dstport"]


def repeat_ascii(sample: Path, out: Path, size: float) -> int:
    """Goes on in time and in IP ids, so that every packet is a new one. Gives the lines."""
    pattern = r"(?m)^(.) (\S+) (.*? id )(\d+)(.*\n)"
    lines = re.findall(pattern, sample.read_text())
    count = written = 0
    with out.open("w") as file:
        while written < size:
            turn, at = divmod(count, len(lines))
            kind, time, middle, number, rest = lines[at]
            time = float(time) + turn * (SIMULATED * INTERVAL_S + 1)
            number = (int(number) + turn * SIMULATED) % 65536
            written += file.write(f"{kind} {time:g} {middle}{number}{rest}")
            count += 1
    return count


def repeat_pcap(sample: Path, out: Path, packets: float) -> int:
    data, at, records = sample.read_bytes(), 24, []
    while at < len(data):
        seconds, _, size = struct.unpack_from("<3I", data, at)
        records.append((seconds, data[at + 4 : at + 16 + size]))
        at += 16 + size
    with out.open("wb") as file:
        file.write(data[:24])
        for count in range(int(packets)):
            turn, at = divmod(count, len(records))
            seconds, rest = records[at]
            file.write(struct.pack("<I", seconds + 10 * turn) + rest)
    return int(packets)


def measure(label: str, command: list[str], output: Path) -> None:
    with output.open("w") as file:
        process = subprocess.Popen(command, stdout=file, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{command} failed"
    seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6
    print(f"{label:48} {seconds:6.1f} CPU-s {megabytes:6.0f} MB", flush=True)


def main(folder: Path, fraction: float) -> None:
    options = [f"--count={SIMULATED}", f"--interval={INTERVAL_S}", "--loss=0.05", "--everything=0"]
    writer = str(PROGRAMS / "trace_writer")
    subprocess.run([writer, *options], cwd=folder, check=True, capture_output=True)
    big, output = folder / "big", folder / "output"

    def summary(label: str) -> dict:
        measure(label, [sys.executable, "-m", "netduel", "trace", "--json", str(big)], output)
        return json.loads(output.read_text())

    repeat_ascii(folder / "all.tr", big, 1)
    summary("start-up: an ASCII trace of one line")
    for share in (fraction / 10, fraction):
        lines = repeat_ascii(folder / "all.tr", big, share * ASCII_BYTES)
        found = summary(f"ASCII, {share * ASCII_BYTES / 1e6:,.0f} MB, {lines:,} events")
        assert found["events"] == lines and abs(found["device_delivery_ratio"] - 0.95) < 0.02
    for share in (fraction / 10, fraction):
        packets = repeat_pcap(folder / "device-0-0.pcap", big, share * PACKETS)
        assert summary(f"pcap, {packets:,} packets")["packets"] == packets
        tshark = ["tshark", "-n", "-r", str(big), "-Tfields", *(f"-e{name}" for name in FIELDS)]
        measure("  tshark -T fields", tshark, output)
    for share in (fraction / 10, fraction):
        # Each packet is in the captures of both ends of two links.
        options[0] = f"--count={share * PACKETS / 4:.0f}"
        subprocess.run([writer, *options], cwd=folder, check=True, capture_output=True)
        captures = map(str, folder.glob("device-*.pcap"))
        command = [sys.executable, "-m", "netduel", "trace", "--json", "--together", *captures]
        measure(f"4 pcaps together, {share * PACKETS:,.0f} packets", command, output)
        assert abs(json.loads(output.read_text())["device_delivery_ratio"] - 0.95) < 0.02


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), float(sys.argv[1]) if len(sys.argv) > 1 else 1)
