import pytest

from netduel.experiments.plans.campaign import Campaign
from netduel.experiments.plans.campaign_file import read_text
from netduel.external.paths import beside
from netduel.interface import UserError
from netduel.store.files import folder_name

HEAD = 'scenario = "jamming"\nagents = ["random", "follow"]\n'


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("seed = 3", "Unknown key 'seed'. Did you mean 'seeds'"),
        ("", "'seeds' is missing"),
        ('seeds = "ten"', "'seeds' cannot be 'ten'"),
        ("seeds = true", "'seeds' cannot be true"),
        ("seeds = [1, 1]", "'seeds' lists 1 twice"),
        ("seeds = [-1]", "'seeds' takes numbers from 0"),
        ("seeds = 500001", "1,000,002 runs. The limit"),
        ("seeds = 99999999999999", "The limit"),
        ("seeds = 1\nseeds = 2\n", "not valid TOML.*line 4"),
        ("seeds = 1\n[set]\nchanels = 6", "Did you mean 'channels'"),
        ("seeds = 1\n[set]\nsteps = 6", "'steps' belongs at the top"),
        ("seeds = 1\n[sweep]\nusers = [2, 0]", "In users=0/random: .*from 1 to 100"),
        ("seeds = 1\n[sweep]\nusers = []", "'users' in .sweep. has no values"),
        ("seeds = 1\n[set]\nusers = 2\n[sweep]\nusers = [3]", "both .set. and .sweep."),
        ("seeds = 1\n[agent.folow]\nset = {}", "Did you mean 'follow'"),
        ("seeds = 1\n[agent.follow]\nuse = 'mjda'", "Did you mean 'mjada'"),
        ("seeds = 1\n[agent.follow]\nuse = 'no.py:X'", "no.py does not exist"),
        ("seeds = 1\n[agent.follow]\ntun = {}", "Did you mean 'tune'"),
        ("seeds = 1\n[agent.follow]\ntune = { x = [1] }", "Unknown follow setting 'x'"),
        ("seeds = 1\n[slurm]\npartiton = 'a'", "Did you mean 'partition'"),
        ("seeds = 1\n[slurm]\npartition = 'a; rm'", "'partition' cannot be"),
        ("seeds = 1\n[tuning]\nmetric = 'jammed_share'", "needs goal"),
        ("seeds = 1\n[evaluate]\nusers = [3]", "spaces would change"),
        ("seeds = 1\n[set]\n'ns3::Nope::X' = 1", "Unknown ns-3 attribute"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(tmp_path, rest, message):
    with pytest.raises(UserError, match=message):
        Campaign(HEAD + rest, beside(tmp_path / "c.toml"))


def test_a_file_from_windows_reads_the_same(tmp_path):
    file = tmp_path / "c.toml"
    file.write_bytes(HEAD.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_text(file) == HEAD
    file.write_bytes(HEAD.encode("utf-16"))
    with pytest.raises(UserError, match="Save it as UTF-8"):
        read_text(file)


def test_labels_become_distinct_folders_inside_the_campaign():
    labels = ["..", ".x", "a/b", "a%2Fb", "tuning", "campaign.json", "x" * 300, "x" * 301]
    names = [folder_name(label) for label in labels]
    assert len(set(names)) == len(labels) and not {"tuning", "campaign.json"} & set(names)
    assert all("/" not in name and name[0] != "." and len(name) < 255 for name in names)
