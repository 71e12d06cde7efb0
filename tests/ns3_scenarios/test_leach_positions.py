"""Fields read from CSV files."""

import pandas as pd
import pytest

from netduel.experiments.request import Request
from netduel.experiments.resolver import resolve
from netduel.interface import UserError
from netduel.ns3_scenarios.leach.positions import Positions, read_positions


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
        'energy_j\ty\tx\tnode\n2.5e-1\t-2\t"1.5"\ta\n1\t4\t3\tb\n',
    ],
)
def test_files_as_people_save_them(field, text):
    assert read_positions(field(text)) == Positions(["a", "b"], [(1.5, -2), (3, 4)], [0.25, 1])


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
        ("1,0,0\n", "line 1: there is no column id"),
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
