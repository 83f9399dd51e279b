import csv
import io
import json
import random
import re
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recognizer.summary import history
from recognizer.summary.totals import HOUR, totals_of
from skeleton_drivers.files.writing import write_skel
from skeleton_drivers.simulator import perform
from tests.cli.test_manual import blocks
from tests.service import rig

BERLIN = "--timezone=Europe/Berlin"


def log_lines(began, *script, run="a", source="hall"):
    """Each step is seconds from `began`, a body, and `enter`, `leave`, a posture or an action."""
    origin = datetime.fromisoformat(began).timestamp()
    for seq, (time, body, what) in enumerate(script, 1):
        if what in ("enter", "leave"):
            kind, more = f"body.{what}", {}
        elif what in ("standing", "sitting", "lying"):
            kind, more = "posture", {"label": what}
        else:
            kind, more = "action.start", {"label": what, "start": max(time - 2, 0)}
        head = {"v": 1, "type": kind, "run": run, "seq": seq, "sent": origin + time}
        yield json.dumps(head | {"source": source, "body": body, "time": time} | more) + "\n"


EVENING = [
    *log_lines(
        "2026-05-01T23:30+02:00",
        *[(0, 1, "enter"), (60, 1, "standing"), (600, 1, "sitting"), (700, 1, "drink")],
        *[(1000, 2, "enter"), (1000, 2, "standing"), (1801, 2, "wave"), (1900, 2, "leave")],
        *[(2400, 1, "lying"), (2500, 1, "drink"), (6000, 1, "leave")],
    )
]


@pytest.fixture
def log(tmp_path):
    (path := tmp_path / "events.jsonl").write_text("".join(EVENING))
    return path


def rows(result):
    assert result.status == 0, result.err
    return list(csv.DictReader(io.StringIO(result.out)))


def test_hours_and_days_in_local_time(run, log):
    assert run("summary --csv", BERLIN, log).out.splitlines() == [
        "day,hour,utc_offset,source,standing_seconds,sitting_seconds,lying_seconds,unknown_seconds,"
        "drink_count,wave_count",
        "2026-05-01,23,+02:00,hall,1340.0,1200.0,0.0,60.0,1,1",
        "2026-05-02,0,+02:00,hall,100.0,600.0,3000.0,0.0,1,0",
        "2026-05-02,1,+02:00,hall,0.0,0.0,600.0,0.0,0,0",
    ]
    (day,) = rows(run("summary --csv --by day --timezone Asia/Kathmandu", log))
    assert (day["day"], day["lying_seconds"], day["drink_count"]) == ("2026-05-02", "3600.0", "2")
    table = [line.split() for line in run("summary", BERLIN, log).out.splitlines()]
    assert ["2026-05-02", "0:01:40", "0:10:00", "1:00:00", "0:00:00", "1", "0"] in table
    assert ["23:00", "0:22:20", "0:20:00", "0:00:00", "0:01:00", "1", "1"] in table


@pytest.mark.parametrize(
    ("day", "offset", "hours"),
    [("2026-03-29", "+01:00", [0, 1, 3, 4]), ("2026-10-25", "+02:00", [0, 1, 2, 2])],
)
def test_the_clocks_change(run, log, day, offset, hours):
    log.write_text(
        "".join(log_lines(f"{day}T00:00{offset}", (0, 1, "lying"), (4 * 3600, 1, "leave")))
    )
    found = rows(run("summary --csv", BERLIN, log))
    assert [(int(row["hour"]), row["lying_seconds"]) for row in found] == [
        (h, "3600.0") for h in hours
    ]


def test_rotated_doubled_and_cut_logs_give_the_same(run, log, caplog):
    whole = run("summary --csv", log).out
    older, copy = log.with_suffix(".jsonl.1"), log.with_name("copy.txt")
    older.write_text("".join(EVENING[:5]) + '{"v": 1, "ty\n\0\0\0\n')
    log.write_text("".join(EVENING[5:]))
    resorted = (json.dumps(json.loads(line), sort_keys=True) + "\n" for line in EVENING)
    copy.write_text("".join(resorted), "utf-8-sig", newline="\r\n")
    for files in [log], [older, log], [log, copy]:
        assert run("summary --csv", *files).out == whole
    assert "left out 2 lines" in caplog.text


def test_somebody_whose_daemon_was_killed_stays_until_its_last_event(run, log):
    killed = log_lines("2026-05-01T10:00Z", (0, 1, "sitting"), (100, 1, "drink"))
    again = log_lines("2026-05-01T15:00Z", (0, 1, "standing"), (50, 1, "leave"), run="b")
    log.write_text("".join([*killed, *again]))
    (day,) = rows(run("summary --csv --by day", BERLIN, log))
    assert (day["sitting_seconds"], day["standing_seconds"]) == ("100.0", "50.0")


def test_recordings_with_and_without_a_date(run, tmp_path):
    recording, path = perform(["wave", "sit_down"], seed=3).recording, tmp_path / "a.skel"
    write_skel(path, recording, datetime.fromisoformat("2026-05-01T09:10+02:00").timestamp())
    dated, undated = rows(run("summary --csv ada.csv", BERLIN, path))
    assert (dated["day"], dated["hour"], dated["wave_count"]) == ("2026-05-01", "9", "1")
    seconds = {name: float(cell) for name, cell in dated.items() if name.endswith("seconds")}
    assert sum(seconds.values()) == pytest.approx(recording.seconds, abs=0.2)
    assert 0.5 < seconds["sitting_seconds"] < seconds["standing_seconds"]
    assert (undated["day"], undated["source"], undated["kick_count"]) == ("", "ada.csv", "1")
    assert "no date" in run("summary ada.csv").out


def test_labels_stay_text_in_a_page_and_a_spreadsheet(run, log, tmp_path):
    script = (0, 1, "sitting"), (5, 1, "=<script>"), (9, 1, "leave")
    log.write_text("".join(log_lines("2026-05-01T10:00Z", *script, source="@hall")))
    (row,) = rows(run("summary --csv --report", tmp_path / "page.html", log))
    assert (row["source"], row["'=<script>_count"]) == ("'@hall", "1")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert (page.count("<svg"), page.count("<script"), page.count("=&lt;script&gt;")) == (4, 0, 2)


def test_an_empty_log_is_an_empty_summary(run, log, tmp_path):
    log.write_text("")
    assert rows(run("summary --csv --report", tmp_path / "page.html", log)) == []


def test_mistakes(run, log):
    assert "such as Europe/Berlin" in run("summary --timezone Mars", log).err
    assert "is also an input" in run("summary --report", log, log).err
    log.write_text(EVENING[0].replace('"time": 0', '"time": 1e300'))
    assert "missing or impossible value" in run("summary", log).err
    log.write_text(EVENING[1].replace("standing", "Standing"))
    assert "missing or impossible value" in run("summary", log).err
    log.write_text(EVENING[0] + "{nonsense}\n")
    assert "is damaged" in run("summary", log).err


STAYS = st.lists(
    st.tuples(st.integers(1, 9000), st.sampled_from(["standing", "sitting", "lying"])),
    min_size=1,
    max_size=8,
)


@settings(max_examples=25, deadline=None)
@given(STAYS)
def test_every_second_is_counted_once_in_any_order_of_lines(tmp_path_factory, stays):
    script, time = [], 0
    for seconds, posture in stays:
        script.append((time, 1, posture))
        time += seconds
    lines = [*log_lines("2026-10-24T23:17Z", *script, (time, 1, "leave"))]
    random.Random(time).shuffle(lines)
    (path := tmp_path_factory.mktemp("log") / "log").write_text("".join(lines))
    hours = [seconds for _, seconds, _ in totals_of(history.read_log(path)).by(*HOUR)]
    assert max(map(sum, hours)) <= 3600
    for at, posture in enumerate(["standing", "sitting", "lying"]):
        assert sum(hour[at] for hour in hours) == sum(s for s, name in stays if name == posture)


def test_the_example_in_the_manual(run, tmp_path, monkeypatch, capsys):
    """A replay of simulated movement stands in for the Kinect."""
    monkeypatch.chdir(tmp_path)
    write_skel(Path("visit.skel"), perform(["sit_down", "drink", "stand_up"], seed=3).recording)
    serve, tables, rows = "".join(blocks("docs/studies.md", "sh")).splitlines()
    replay = serve.replace("serve kinect2", "replay visit.skel --speed max --models-dir models")
    assert rig.cli(*replay.split()[1:], *rig.FREE_PORTS).returncode == 0
    assert "sit_down" in run(tables.removeprefix("recognizer")).out
    assert "<svg" in Path("study/summary.html").read_text("utf-8")
    command, _, saved = rows.removeprefix("recognizer").partition(" > ")
    Path(saved).write_text(run(command).out)
    exec(*blocks("docs/studies.md", "python"), {})
    assert 0.03 < sum(map(float, re.findall(r"\b0\.\d+", capsys.readouterr().out))) < 0.3
