"""A user's mistake gives one message that names it, and no traceback."""

import shutil

import pytest

FREE = "--http 127.0.0.1:0 --publish tcp://127.0.0.1:0 --models-dir models"
HEAD = "file,label,start,end\n"
FILES = {
    "empty.csv": "",
    "prose.csv": "Dear diary,\nnothing moved today.\n",
    "junk.safetensors": "junk",
    "no-rows.csv": HEAD,
    "lost.csv": HEAD + "gone.csv,wave,,\n",
    "backwards.csv": HEAD + "ada.csv,wave,3,1\n",
    "late.csv": HEAD + "ada.csv,wave,100,101\n",
    "slash.csv": HEAD + "ada.csv,a/b,1,2\n",
    "idle.csv": HEAD + "ada.csv,none,,\n",
    "good.csv": HEAD + "ada.csv,wave,1.5,4\n",
    "unseen.csv": HEAD + "zeros.csv,wave,,\n",
}
MISTAKES = {
    **{
        f"{command} {file}": file
        for command in ("label", "classify", "inspect", "train -o m", "evaluate", f"replay {FREE}")
        for file in ("missing.csv", "empty.csv", "prose.csv", "folder")
    },
    **{
        f"{command} --model {model}": model
        for command in ("label ada.csv", "classify ada.csv", "evaluate good.csv", f"demo {FREE}")
        for model in ("absent", "junk", "ada.csv")
    },
    **{
        f"{command} {file}": named
        for command in ("train -o m", "evaluate")
        for file, named in {
            "no-rows.csv": "no-rows.csv",
            "lost.csv": "gone.csv",
            "backwards.csv": "line 2",
            "late.csv": "line 2",
            "slash.csv": "a/b",
            "unseen.csv": "zeros.csv",
            "ada.csv": "ada.csv",
            "good.csv --people zoe": "zoe",
        }.items()
    },
    "label reversed.csv": "reversed.csv",
    "label ada.csv --csv --json": "--csv",
    "label ada.csv --zone 1,2,3": "1,2,3",
    "label ada.csv --zone 2,1,3,4": "zone",
    "label ada.csv --units furlongs": "furlongs",
    "classify zeros.csv": "zeros.csv",
    "train idle.csv -o m": "no example of any action",
    "train good.csv -o m --method magic": "magic",
    "train good.csv -o m --seed -1": "seed",
    "train good.csv -o m --set atoms": "NAME=VALUE",
    "train good.csv -o m --set atmos=8": "atmos",
    "train good.csv -o m --set atoms=many": "atoms=many",
    "train good.csv -o m --extend absent": "absent",
    "train good.csv -o m --max-false-per-hour 1": "idle recording",
    "train good.csv -o m --max-false-per-hour nan": "nan",
    "train good.csv -o ada.csv/m": "ada.csv",
    "train good.csv -o .": "folder",
    "evaluate good.csv --by-person": "two people",
    "evaluate good.csv --by-person --model everyday": "either",
    "evaluate good.csv --seed 1": "--by-person",
    "evaluate good.csv --report good.csv": ".html",
    "evaluate good.csv --report ada.csv/r.html": "ada.csv",
    "convert ada.csv -o ada.xyz": "xyz",
    "record missing.csv -o a.skel": "missing.csv",
    "forward ada.csv --to 5555": "5555",
    "listen 5556": "5556",
    "keys ada.csv": "ada.csv",
    f"serve kinect3 {FREE}": "kinect3",
    f"replay ada.csv --speed fast {FREE}": "fast",
}


@pytest.fixture
def desk(run, studio, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(studio / "ada.csv", tmp_path)
    header, *rows = (studio / "ada.csv").read_text().splitlines(keepends=True)
    zeros = [f"{at},1" + ",0" * 45 + "\n" for at in range(5)]
    tables = {"zeros.csv": [header, *zeros], "reversed.csv": [header, *rows[:50], *rows[20:]]}
    for name, text in (FILES | tables).items():
        (tmp_path / name).write_text("".join(text))
    (tmp_path / "folder").mkdir()
    return tmp_path


@pytest.mark.parametrize("words", MISTAKES)
def test_a_mistake_is_one_message_and_leaves_no_file(run, desk, words):
    before = {path.name for path in desk.iterdir()}
    told = run(words)
    assert (told.status, told.err[:7], told.err.count("\n")) == (1, "error: ", 1), told.err
    assert MISTAKES[words] in told.err
    assert {path.name for path in desk.iterdir()} - {"models"} == before


@pytest.mark.parametrize(
    "words",
    ["lable", "label", "label a --jobs 0", "train a", "label a --sensitivity nan", "label --nope"],
)
def test_wrong_usage_points_to_the_help(run, words):
    told = run(words)
    assert told.status == 2
    assert "--help" in told.err


@pytest.mark.parametrize("words", ["label", "label --model", "train -o m"])
def test_a_message_does_not_steer_the_terminal(run, words):
    told = run(words, "\x1b[2J.csv", *["ada.csv"] * words.endswith("model"))
    assert "\\x1b[2J.csv" in told.err
    assert "\x1b" not in told.err
