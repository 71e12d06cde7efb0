import re
import subprocess
import sys

import pandas as pd
import pytest
from playwright.sync_api import expect

from netduel.analysis.replay import page as pages
from netduel.analysis.replay import stretch as stretches
from netduel.analysis.replay.stretch import read_stretch
from netduel.cli.replay import replay
from netduel.interface import Phase, SimulatorError, UserError
from netduel.store import packet_logs

ODD = '</script><b>"a",\n{{ 1 }}'
FIELD = {"nodes": 12, "head_share": 0.25, "battery_j": 0.02}
GAME = {"nodes": 12, "malicious": 5, "head_share": 0.25, "periods": 10}


@pytest.fixture
def show(browser):
    """Opens a page, which must raise no error and ask for no other file."""
    page, problems, requests, opened = browser.new_page(has_touch=True), [], [], []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: requests.append(request.url))

    def show(path):
        opened.append(path.as_uri())
        page.goto(path.as_uri())
        page.wait_for_selector("#play:enabled")
        return page

    yield show
    page.close()
    assert not problems
    assert [url for url in requests if not url.startswith("data:")] == opened


def seek(page, time_s):
    script = "(slider, to) => { slider.value = to; slider.dispatchEvent(new Event('input')) }"
    page.eval_on_selector("#time", script, time_s)


def legend(page, table):
    cells = "rows => rows.map(row => [...row.cells].slice(1).map(cell => cell.textContent))"
    rows = page.eval_on_selector_all(f"#{table} tr", cells)
    return {label: [int(n.replace(",", "")) for n in numbers] for label, *numbers in rows}


def picture(page, canvas):
    return page.eval_on_selector(canvas, "canvas => canvas.toDataURL()")


def from_logs(folder, packets, events):
    """A recording of the given rows, as a scenario's program writes them."""
    (folder / "eval.packet-log").write_text("".join(f"{row}\n" for row in packets))
    (folder / "eval.event-log").write_text("".join(f"{row}\n" for row in events))
    packet_logs.gather(folder, [Phase("eval", False, 1)], {"eval": 1})


def test_the_page_plays_pauses_and_seeks(play, cli, show):
    out, record = play("jamming", "random", eval_steps=400, pcap=True)
    assert "all 800 packets" in cli("replay", out).stdout
    page = show(out / "replay.html")
    assert page.title() == "jamming, random, seed 1"
    assert legend(page, "roles") == {"sender": [2], "receiver": [2], "jammer": [1]}
    still, first = page.inner_text("#clock"), [picture(page, c) for c in ("#map", "#waterfall")]

    page.click("text=Play")
    expect(page.locator("#clock")).not_to_have_text(still)
    page.click("text=Pause")
    paused = page.input_value("#time")
    page.wait_for_timeout(200)
    assert page.input_value("#time") == paused
    page.keyboard.press("ArrowRight")
    assert float(page.input_value("#time")) > float(paused)

    seek(page, 2)
    packets = pd.read_parquet(out / "packets.parquet")
    so_far, in_all = packets.fate[packets.ended_s <= 2].value_counts(), packets.fate.value_counts()
    assert legend(page, "fates") == {fate: [so_far[fate], n] for fate, n in in_all.items()}
    assert in_all["delivered"] / 800 == pytest.approx(record["metrics"]["eval"]["success_rate"])
    assert picture(page, "#map") != first[0] and picture(page, "#waterfall") != first[1]

    seek(page, 3.999)
    page.click("text=Play")
    page.wait_for_selector("text=Play")  # it stops at the end
    assert all(done == sent for done, sent in legend(page, "fates").values())


def test_a_later_stretch_begins_with_what_happened_before(play, show):
    out, _ = play("leach", "leach", pcap=True, **FIELD)
    events = pd.read_parquet(out / "events.parquet")
    deaths = events.time_s[events.look == "dead"].tolist()
    start = (deaths[3] + deaths[4]) / 2
    replay(out, start=start)
    page = show(out / "replay.html")
    roles = legend(page, "roles")
    assert roles["dead"] == [4] and sum(count for (count,) in roles.values()) == 13
    assert (
        page.inner_text("#note")
        == events.query("event == 'note' and time_s < @start").label.iloc[-1]
    )
    assert page.locator("#waterfall").is_hidden()
    seek(page, 1e9)
    assert legend(page, "roles")["dead"] == [12]


def test_a_scenarios_words_stay_text_and_its_nodes_need_no_place(tmp_path, show, monkeypatch):
    monkeypatch.setattr(packet_logs, "BLOCK_BYTES", 5)
    word = '"' + ODD.replace('"', '""') + '"'
    from_logs(
        tmp_path,
        [f'0,"data",{word},7,9,10,,1,2,7 8,1 1.5', '1,"data","delivered",9,7,10,,2,2,9 7,2 2'],
        [
            f'0,"role",7,,,,,,,,"head",{word}',
            '0,"wire",7,8,,,,,,,,',
            f'0,"note",,,,,,,,,,{word}',
            '3,"end",,,,,,,,,,',
        ],
    )
    pages.write_page(read_stretch(tmp_path), ODD, [ODD], tmp_path / "page.html")
    page = show(tmp_path / "page.html")
    assert legend(page, "roles") == {"node": [2], ODD: [1]}
    assert legend(page, "fates") == {"delivered": [0, 1], ODD: [0, 1]}
    assert page.text_content("h1") == page.text_content("#note") == ODD
    assert page.locator("b").count() == 0


def test_a_node_is_drawn_where_it_has_moved_to_and_can_be_picked(tmp_path, show):
    moves = ['0,"move",0,,,,0,0,10,0,,', '0,"move",1,,,,100,0,0,0,,', '10,"end",,,,,,,,,,']
    from_logs(tmp_path, ['0,"data","lost",1,0,10,,0,5,1,0'], moves)
    pages.write_page(read_stretch(tmp_path), "", [], tmp_path / "page.html")
    page = show(tmp_path / "page.html")
    for time_s, found in ((0, ""), (5, "node 0")):  # half way, it is in the middle of the map
        seek(page, time_s)
        page.hover("#time")
        page.hover("#map")
        assert page.get_attribute("#map", "title") == found
    whole = picture(page, "#map")
    page.click("#map")
    picked = picture(page, "#map")
    page.dispatch_event("#map", "wheel", {"deltaY": -200})
    assert len({whole, picked, picture(page, "#map")}) == 3


def test_a_picked_node_filters_the_counts_and_both_strips_until_escape(play, show):
    out, _ = play("jamming", "random", eval_steps=300, pcap=True)
    replay(out)
    page, packets = show(out / "replay.html"), pd.read_parquet(out / "packets.parquet")
    seek(page, 1)

    def state():
        return [legend(page, "fates"), picture(page, "#waterfall"), picture(page, "#timeline")]

    whole = state()
    page.focus("#node")
    for _ in range(3):  # past all, and the first pair
        page.keyboard.press("ArrowDown")
    own = packets.fate[packets.source == 2].value_counts()
    assert {fate: in_all for fate, (_, in_all) in state()[0].items()} == own.to_dict()
    assert all(now != before for now, before in zip(state(), whole, strict=True))
    assert "Only the packets of sender 2" in page.inner_text("#picked")
    page.keyboard.press("Escape")
    assert state() == whole and page.locator("#picked").is_hidden()


def test_the_keys_step_and_play_after_a_speed_was_chosen(play, show):
    out, _ = play("jamming", "random", eval_steps=300, pcap=True)
    replay(out)
    page = show(out / "replay.html")
    page.focus("#speed")
    page.keyboard.press("ArrowDown")
    speed, start = page.input_value("#speed"), float(page.input_value("#time"))
    page.keyboard.press("ArrowRight")
    assert float(page.input_value("#time")) == pytest.approx(start + 0.2 * float(speed))
    whole = picture(page, "#map")
    for keys in (["+"], ["+", "Shift+ArrowUp"]):
        for key in keys:
            page.keyboard.press(key)
        assert picture(page, "#map") != whole
        page.keyboard.press("0")
        assert picture(page, "#map") == whole
    page.keyboard.press("Space")
    assert page.inner_text("#play") == "Pause" and page.input_value("#speed") == speed
    assert "Space plays" in page.inner_text("#keys")


def test_a_cross_stands_by_its_own_node_and_a_tap_tells_its_story(tmp_path, show):
    places = {0: 0, 1: 48, 2: 54, 3: 100}  # the loss at 1 points past 2, which is near
    moves = [f'0,"move",{node},,,,{x},0,0,0,,' for node, x in places.items()]
    from_logs(
        tmp_path, ['0,"data","no_route",0,3,10,,1,2,0 1,1 1.5'], [*moves, '3,"end",,,,,,,,,,']
    )
    pages.write_page(read_stretch(tmp_path), "", [], tmp_path / "page.html")
    page = show(tmp_path / "page.html")
    page.set_viewport_size({"width": 375, "height": 667})
    seek(page, 2.01)
    box, titles = page.locator("#map").bounding_box(), {}
    middle = box["y"] + box["height"] / 2
    for x in range(165, 215):
        page.mouse.move(x, middle)
        titles.setdefault(page.get_attribute("#map", "title"), []).append(x)
    assert [title for title in titles if title] == ["node 1", "no route", "node 2"]
    story = (
        "At 1.000 s, node 0 sent a packet (data) to node 3. Its path was 0 → 1. It was lost at "
        "node 1 at 2.000 s, because there was no route."
    )
    page.touchscreen.tap(titles["no route"][2], middle)
    assert page.inner_text("#said") == story
    page.tap("#clear")
    page.touchscreen.tap(titles["node 2"][-3], middle)
    assert "Only the packets of node 2" in page.inner_text("#said")
    page.keyboard.press("Escape")
    seek(page, 0)
    page.keyboard.press("l")
    assert page.inner_text("#said") == story and float(page.input_value("#time")) == 2


@pytest.mark.parametrize("size", [(375, 667), (1366, 625)])
def test_the_map_and_its_controls_are_in_view_together(play, show, size):
    out, _ = play("jamming", "random", eval_steps=50, pcap=True, channels=16)
    replay(out)
    page = show(out / "replay.html")
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    whole = picture(page, "#map")
    page.tap("#in")
    assert picture(page, "#map") != whole
    page.tap("#loss")
    assert page.evaluate("document.documentElement.scrollWidth") <= size[0]
    assert page.locator("#map").bounding_box()["height"] >= 220
    for part in ("#map", "#reset", "#play", "#speed", "#node", "#picked", "#time"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_a_recording_without_packets_still_plays(tmp_path, show):
    from_logs(tmp_path, [], ['0,"end",,,,,,,,,,'])
    pages.write_page(read_stretch(tmp_path), "", [], tmp_path / "page.html")
    assert legend(show(tmp_path / "page.html"), "fates") == {}


def test_a_log_that_cannot_be_read_is_named(tmp_path):
    with pytest.raises(SimulatorError, match=r"eval\.packet-log cannot be read"):
        from_logs(tmp_path, ["1,2"], [])


@pytest.mark.parametrize("limit", ["MOST_PACKETS", "MOST_STOPS", "MOST_EVENTS"])
def test_the_stretches_of_a_long_run_are_bounded_and_leave_nothing_out(play, monkeypatch, limit):
    monkeypatch.setattr(packet_logs, "BLOCK_BYTES", 1000)
    monkeypatch.setattr(stretches, limit, 70)
    out, _ = play("leach", "leach", pcap=True, **FIELD)
    count = len(pd.read_parquet(out / "packets.parquet"))
    seen, start, texts = set(), None, []
    while not texts or "--start" in texts[-1]:
        stretch = read_stretch(out, start_s=start)
        texts.append(pages.describe(stretch, "eval"))
        packets, events = stretch.packets.to_pandas(), stretch.events.to_pandas()
        sizes = {
            "MOST_PACKETS": len(packets),
            "MOST_STOPS": packets.path.map(len).sum(),
            "MOST_EVENTS": (events.time_s >= stretch.start_s).sum(),
        }
        assert sizes[limit] <= 70 and f"{len(packets)} of {count} packets" in texts[-1]
        assert packets.sent_s.between(stretch.start_s, stretch.end_s).all() and len(texts) < 50
        seen |= set(packets.packet)
        start = float(texts[-1].rpartition(" ")[2][:-1]) if "--start" in texts[-1] else None
    assert seen == set(range(count)) and len(texts) > 2


@pytest.mark.parametrize(
    ("scenario", "agent", "steps", "values"),
    [("jamming", "dqn", 100, {}), ("intrusion", None, 0, GAME)],
)
def test_a_run_that_was_not_recorded_gives_the_same_page(play, scenario, agent, steps, values):
    plain, recorded = (
        play(scenario, agent, steps, 400, pcap=p, **values)[0] for p in (False, True)
    )
    before = {path: path.read_bytes() for path in plain.iterdir()}
    replay(plain)
    replay(recorded)
    assert (plain / "replay.html").read_bytes() == (recorded / "replay.html").read_bytes()
    (plain / "replay.html").unlink()
    assert {path: path.read_bytes() for path in plain.iterdir()} == before


def test_it_says_when_playing_again_gives_other_numbers(play, capsys):
    out, record = play("intrusion", None, 2000, 2000, **GAME)
    replay(out)
    for text in (capsys.readouterr().out, (out / "replay.html").read_text()):
        assert "went on learning" in text
        name, here, there = re.search(r"(\w+) is (\S+) here and (\S+) in run.json", text).groups()
        assert float(here) != float(there) == pytest.approx(record["metrics"]["eval"][name])


def test_mistakes_are_named_and_no_file_is_lost(play, tmp_path):
    plain, recorded = (play("jamming", "follow", 5, 5, pcap=p)[0] for p in (False, True))
    before = (recorded / "run.json").read_text()
    for run, options, message in [
        (tmp_path, {}, "not a run folder"),
        (plain, {"phase": "train"}, "make the run with --pcap"),
        (recorded, {"phase": "evl"}, "Did you mean 'eval'"),
        (recorded, {"episode": 1}, "last episode of eval is 0"),
        (recorded, {"start": 1.0}, "lasts 0.05"),
        (recorded, {"start": float("nan")}, "number of seconds"),
        (recorded, {"out": recorded / "run.json"}, "is not a replay"),
        (recorded, {"out": tmp_path}, "is a folder"),
    ]:
        with pytest.raises(UserError, match=message):
            replay(run, **options)
    assert (recorded / "run.json").read_text() == before
    for phase in ("train", "eval"):  # a replay replaces a replay
        replay(recorded, phase=phase)
        assert f"s of {phase}: all" in (recorded / "replay.html").read_text()
    table = recorded / "packets.parquet"
    table.write_bytes(table.read_bytes()[:-20])
    with pytest.raises(UserError, match=r"packets\.parquet is damaged"):
        replay(recorded)


def test_replaying_a_recording_imports_neither_torch_nor_ns3(play):
    out, _ = play("jamming", "random", eval_steps=5, pcap=True)
    code = "import sys, pathlib; from netduel.cli.replay import replay; "
    code += f"replay(pathlib.Path('{out}')); assert not {{'torch', 'ns'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
