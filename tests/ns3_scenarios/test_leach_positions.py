"""Fields read from CSV files."""

from pathlib import Path

import pandas as pd
import pytest

from netduel.experiments.request import Request
from netduel.experiments.resolver import Resolver, resolve
from netduel.interface import UserError
from netduel.ns3_scenarios.leach.positions import Positions, read_positions

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def field(tmp_path):
    def field(content):
        path = tmp_path / "field.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return field


@pytest.mark.parametrize(
    "text",
    [
        "id,x,y,energy\na,1.5,-2,0.25\nb,3,4,1\n",
        "\ufeffID, X (m), Y (m), Energy (J)\r\na, 1.5, -2, 0.25\r\n\r\nb, 3, 4, 1",
        "id,x,remarks,y,energy,owner\na,1.5,,-2,0.25,me\nb,3,roof,4,1\n",
        "id;x;y;energy;\na;1,5;-2;0,25;\n;;;;\nb;3;4;1;\n",
        "id  x (m)  y (m)  energy\n a  1.5 -2  0.25\n b  3  4  1 \n",
        "# field 3\n# id x y energy\na 1.5 -2 0.25\nb 3 4 1\n",
        "id,x,y,energy,notes\ra,1.5,-2,0.25,7\rb,3,4,1,8\r",
        'energy_j\ty\tx\tnode\n2.5e-1\t-2\t"1.5"\ta\n1\t4\t3\tb\n',
    ],
)
def test_files_as_people_save_them(field, text):
    assert read_positions(field(text)) == Positions(["a", "b"], [(1.5, -2), (3, 4)], [0.25, 1])


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ((SAMPLES / "motes.txt").read_text(), ["1", "2", "3"]),
        ((SAMPLES / "spaces.txt").read_text() + "3 4 30", ["1", "2", "3"]),
        ((SAMPLES / "xy.csv").read_text(), ["0", "1", "2"]),
        ("1.0e+01 5.0e+00\n2.0e+01 7.5e+00\n4.0e+00 3.0e+01\n", ["0", "1", "2"]),
        ("10;5\n20;7,5\n4;30\n", ["0", "1", "2"]),
        (",x,y\n0,10,5\n1,20,7.5\n2,4,30\n", ["0", "1", "2"]),
        ("# x and y in metres\nid,x,y\n1,10,5\n2,20,7.5\n3,4,30\n", ["1", "2", "3"]),
        ("gate\t10\t5\nwell\t20\t7.5\nbarn\t4\t30\n", ["gate", "well", "barn"]),
    ],
)
def test_a_header_and_ids_may_be_missing(field, text, ids):
    assert read_positions(field(text)) == Positions(ids, [(10, 5), (20, 7.5), (4, 30)], None)


def test_a_corner_of_a_square_is_no_sum(field):
    assert read_positions(field("x,y\n0,0\n9,0\n0,9\n9,9\n")).doubt is None


def test_a_stored_run_on_a_file_that_is_now_refused_still_evaluates(field):
    path = field((SAMPLES / "energy-as-e0.csv").read_text())
    stored = Resolver("leach").resolve(Request({}, {"positions": path}))  # nothing is refused yet
    assert resolve("leach", Request(base=stored)).params == stored.params


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,x,y\n7,0,0\n\n7,1,1\n", "line 4: the id '7' is already on line 2"),
        ("id,x,y\n1,0,0\n2,,1\n", "line 3: the value for x is missing"),
        ("id,x,y,energy\n1,0,0,1\n2,1,1\n", "line 3: the value for energy is missing"),
        ("id,x,y\n,0,0\n", "line 2: the value for id is missing"),
        ("id,x,y\n1,nan,0\n", "line 2: x must be a number"),
        ("id,x,y,energy\n1,0,0,0\n", "line 2: energy must be a number from 1e-06"),
        ("id,x,y\n1,0,5,2\n", "line 2 has 4 values for 3 columns"),
        ("id,x,y,enrgy\n1,0,0,1\n", "'enrgy' is not a known column"),
        ("id,x,y,z\n1,0,0,1\n", "'z' is not a known column"),
        ("id,x,y\n1,2,3\nTotal,2,3\n", "line 3: 'Total' looks like a summary"),
        ("id,x\n1,0\n", "there is no column y"),
        ("10 5 2\n20 7 3\n", "no header, and its 3 columns could be"),
        ("1 5 0\n2 7 0\n", "no header, and its 3 columns could be"),
        ("1 5 0 0.5\n2 7 1 0.5\n", "no header, and its 4 columns could be"),
        ("x y E\n1 2 0.5J\n", "the column 'E' of numbers"),
        ("x,y\n1,2\n3,4\n5,1\n2,2\n11,9\n", "line 6: 'this line' looks like a summary"),
        ("id,x,y\n1,0,2\n2,4,4\nMittel,2,3\n", "line 4: 'Mittel' looks like a summary"),
        ((SAMPLES / "energy-as-e0.csv").read_text(), "column 'E0' of numbers.* id and energy"),
        ((SAMPLES / "energy-in-chinese.csv").read_bytes(), "column '能量' of numbers"),
        ((SAMPLES / "total-row.csv").read_bytes(), "line 5: '合计' looks like a summary"),
        ("id,x,y\n", "holds no nodes"),
        ("id,x,y\n1,0,0\n".encode("utf-16"), "not a CSV file in UTF-8"),
        ("id,x,y\n" + "".join(f"{i},0,0\n" for i in range(1001)), "line 1002: .* at most 1000"),
    ],
    ids=lambda value: None if isinstance(value, str) and len(value) < 60 else "file",
)
def test_faults_are_refused_by_line(field, text, message):
    with pytest.raises(UserError, match=message):
        resolve("leach", Request({}, {"positions": field(text)}))


@pytest.mark.parametrize("name", ["nodes", "side_m", "battery_j"])
def test_a_parameter_that_the_file_would_override_is_refused(field, name):
    with pytest.raises(UserError, match=f"leave {name} unset"):
        resolve("leach", Request({}, {"positions": field("id,x,y,energy\n1,0,0,1\n"), name: 1}))


def test_the_file_places_and_charges_the_nodes(play, field):
    path = field('id,x,y,energy\n"far, ""east""",100,0,0.0209\nnear,0,0,0.00095\n')
    out, _ = play("leach", "direct", positions=path, base_station=[0, 0])
    nodes = pd.read_csv(out / "eval-nodes.csv", index_col="id")
    assert nodes.death_round.to_dict() == {'far, "east"': 10, "near": 10}  # 2.1 mJ and 0.1 mJ each
