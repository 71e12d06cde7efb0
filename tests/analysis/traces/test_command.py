import json
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from netduel import UserError, read_trace
from netduel.analysis.traces import result
from netduel.analysis.traces.export import export
from netduel.analysis.traces.figures import Timeline

FILES = ["flowmon.xml", "all.tr", "device-0-0.pcap"]
AODV = "link=adhoc routing=aodv loss=0.1 ping=1"


def test_json_has_a_line_for_each_file_that_could_be_read(simulate, cli):
    paths = [simulate(AODV)[0] / name for name in FILES]
    done = cli("trace", "absent.tr", *paths, "--json")
    assert (done.returncode, done.stderr) == (2, "error: absent.tr does not exist.\n")
    found = list(map(json.loads, done.stdout.splitlines()))
    assert found == [read_trace(path).attrs["summary"] for path in paths]


def test_the_summary_of_a_pipe_loads_neither_torch_nor_ns3(simulate):
    folder, _ = simulate("loss=1")
    command = [sys.executable, "-X", "importtime", "-m", "netduel", "trace", "/dev/stdin"]
    text = (folder / "flowmon.xml").read_text()
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    assert re.search(r"mean_delay_s +undefined", done.stdout)
    modules = set(re.findall(r"(?m)\| +(\w+)\S*$", done.stderr))
    assert "lxml" in modules and not modules & {"torch", "ns", "ns3", "cppyy", "matplotlib"}


def test_out_has_tables_and_figures_and_overwrites_nothing(simulate, cli, tmp_path):
    folder, _ = simulate(AODV)
    paths = [*(folder / name for name in FILES), simulate("loss=1")[0] / "flowmon.xml"]
    assert cli("trace", *paths, "--out", "out").returncode == 0
    written = {
        own.name: {path.name for path in own.iterdir()} for own in (tmp_path / "out").iterdir()
    }
    assert {"summary.json", "flows.csv", "drops.csv", "delays.png"} < written["flowmon.xml"]
    assert {"events.csv", "nodes.csv", "timeline.pdf", "flows.png"} < written["all.tr"]
    assert {"packets.csv", "timeline.png"} < written["device-0-0.pcap"]
    assert pd.read_csv(tmp_path / "out/flowmon.xml-2/flows.csv").mean_delay_s.isna().all()
    again = cli("trace", paths[0], "--out", "out")
    assert again.returncode == 2 and "already holds" in again.stderr


def test_together_gives_one_summary_and_one_folder(simulate, cli, tmp_path):
    folder, truth = simulate(AODV)
    done = cli("trace", "--together", *folder.glob("device*.pcap"), "--out", "out")
    assert done.returncode == 0 and "device_delivery_ratio" in done.stdout
    found = json.loads((tmp_path / "out/summary.json").read_text())
    assert (found["files"], found["nodes"]) == (3, 3)
    flows = pd.read_csv(tmp_path / "out/flows.csv").query("destination_port == 9")
    assert flows.rx_packets.tolist() == [truth["received"]]
    assert (tmp_path / "out/flows.png").exists()


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ("all.tr", "all.tr is not a pcap"),
        ("ip-n1-i1.pcap", "only one of these kinds"),
        ("device-0-0.pcap", "captures of the same device"),
        ("absent.pcap", "does not exist"),
    ],
)
def test_what_does_not_belong_together_is_refused(simulate, other, message):
    paths = [simulate(AODV)[0] / "device-0-0.pcap", simulate("loss=1")[0] / other]
    with pytest.raises(UserError, match=message):
        read_trace(paths)


def test_batches_add_up_and_names_stay_text(simulate, tmp_path, monkeypatch):
    text = (simulate("loss=0.2 named=1")[0] / "named.tr").read_text()
    path = tmp_path / "a.tr"
    path.write_text(text.replace("/router/", "/=1+1/"))
    whole = read_trace(path)
    monkeypatch.setattr(result, "BATCH_ROWS", 7)
    assert read_trace(path).equals(whole)
    drawn = []
    monkeypatch.setattr("netduel.analysis.traces.export.save_figures", lambda *a: drawn.extend(a))
    export(path, tmp_path, False, lambda done, total: None)
    saved = pd.read_csv(tmp_path / "events.csv")
    assert saved.time_s.equals(whole.time_s) and set(saved.node) == {"client", "'=1+1", "server"}
    (timeline,) = (part for part in drawn if isinstance(part, Timeline))
    expected = whole.groupby([whole.time_s // timeline.width_s, "kind"]).size()
    assert timeline.counts["count"].tolist() == expected.tolist()


def recipe(number, folder, monkeypatch):
    page = (Path(__file__).parents[3] / "docs/traces.md").read_text()
    blocks = re.findall(r"```python\n(.*?)```", page.partition("## Recipes")[2], re.S)
    monkeypatch.chdir(folder)
    names = {}
    exec(blocks[number], names)
    return names


def test_the_recipe_for_a_sweep(simulate, tmp_path, monkeypatch):
    runs = {"lossy": simulate("loss=0.2 ping=1"), "aodv": simulate(AODV)}
    (tmp_path / "results").mkdir()
    for name, (folder, _) in runs.items():
        (tmp_path / f"results/{name}.xml").symlink_to(folder / "flowmon.xml")
    table = recipe(0, tmp_path, monkeypatch)["table"]
    for name, (_, truth) in runs.items():
        assert table.delivery_ratio[f"results/{name}.xml"] == truth["received"] / truth["sent"]


def test_the_recipe_for_throughput(simulate, monkeypatch):
    folder, truth = simulate("loss=0.2 ping=1")
    rate = recipe(1, folder, monkeypatch)["bits_per_s"]
    assert rate.sum() * 0.25 == pytest.approx(truth["received"] * 228 * 8)


def test_the_recipe_for_drops(simulate, monkeypatch):
    folder, truth = simulate("loss=0.2 named=1")
    drops = recipe(2, folder, monkeypatch)["drops"]
    assert drops.to_dict() == {(2, 0, "10.1.2.2"): truth["sent"] - truth["received"]}
