import pytest

from netduel.cli.new import write_project
from netduel.interface import UserError


@pytest.mark.parametrize(
    ("name", "message"),
    [("taken", "already holds"), ("jamming", "has a scenario named"), ('a"b', "cannot name")],
)
def test_new_refuses_and_writes_nothing(tmp_path, name, message):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken" / "main.cc").write_text("mine")
    with pytest.raises(UserError, match=message):
        write_project(tmp_path / name, python=False)
    assert [file.read_text() for file in tmp_path.rglob("*.*")] == ["mine"]
