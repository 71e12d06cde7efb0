"""Tells a file's format from its first bytes, and names the files that only look like traces."""

import re

from netduel.analysis.traces.source import Refusal, Source

_CAPTURE = re.compile(
    rb"\xa1\xb2(\xc3\xd4|\x3c\x4d)|(\xd4\xc3|\x4d\x3c)\xb2\xa1|\n\r\r\n.{4}[\x1aM]", re.S
)
_EVENT = re.compile(rb"[-+drt] \+?\d")
_NOT_OURS = "netduel reads ns-3's FlowMonitor XML, pcap and ASCII traces."
_LOOKALIKES = {
    rb"\x1f\x8b": "gzipped twice. Unpack it once.",
    rb"PK\x03\x04|.{257}ustar|7z\xbc\xaf": "an archive. Unpack it, and name the traces in it.",
    rb"BZh\d|\xfd7zXZ|\x28\xb5\x2f\xfd": "compressed, but not with gzip. Unpack it first.",
    rb"\xff\xfe|\xfe\xff": "UTF-16 or UTF-32 text. Save it as UTF-8, or use ns-3's own file.",
    rb"PAR1": "a Parquet table. Open it with pandas.read_parquet.",
    rb"version https://git-lfs": "a Git LFS pointer. Fetch the trace with `git lfs pull`.",
    rb"now=\+?\d": f"an ns-3 mobility trace, which holds no packets. {_NOT_OURS}",
    rb"Node: ?\d+[,;]? +Time": f"an ns-3 routing table, which holds no packets. {_NOT_OURS}",
    rb"% ?(time|start)\t": f"a table of ns-3's LTE statistics. {_NOT_OURS}",
    rb"\$node_\(|\$ns_ ": f"an ns-2 movement file, which holds no packets. {_NOT_OURS}",
    rb"[VWAn] -t \*": f"an ns-2 NAM animation. {_NOT_OURS}",
}
_NS2 = re.compile(
    rb"^(?:[-+rdhe] [\d.]+ \d+ \d+ \w+ \d+ [-A-Z]{6,7} "  # wired
    rb"|[srfdD] +[\d.]+ _\d+_ +[A-Z]{3} "  # wireless
    rb"|[srfd] -t [\d.]+ -Hs "  # wireless, in the new format
    rb"|M [\d.]+ \d+ \("  # movement
    rb"|v [\d.]+ eval )",
    re.M,
)


def identify(source: Source) -> str:
    """The name of the file's format. Any other file raises a Refusal that says what it is."""
    head = source.stream.peek(1)[:4096]
    if _CAPTURE.match(head):
        return "pcap"
    text = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not text and source.gzip_ended_early:
        raise Refusal("is a gzip file that was cut off before its first byte.")
    if not text and len(head) < 4096:
        raise Refusal(
            "is empty. Either no traced device saw a packet, or the simulation ended before it "
            "wrote the file."
        )
    if text.startswith(b"<"):
        return "flowmon"
    if _NS2.search(text):
        raise Refusal(f"is an ns-2 trace. {_NOT_OURS}")
    if _EVENT.match(text):
        return "ascii"
    for pattern, what in _LOOKALIKES.items():
        if re.match(pattern, text, re.S):
            raise Refusal(f"is {what}")
    raise Refusal(f"is not a trace: it begins {quoted(text.decode(errors='replace'))}. {_NOT_OURS}")


def quoted(text: str) -> str:
    """A short piece of a file, safe to print."""
    return ascii(text[:60]) + ("..." if len(text) > 60 else "")
