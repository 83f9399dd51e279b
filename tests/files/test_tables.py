"""Tables as people save them give the clean table's result, or a message that names the cause."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skeleton_drivers import STANDARD, Frame, InputError, Layout, Recording
from skeleton_drivers.figure import to_standard
from skeleton_drivers.files import Hints, read_recording, write_csv
from tests.files.writers import movement, table

TRUTH = movement()
CLEAN = table(TRUTH)
HEADER, *ROWS = CLEAN.splitlines()


@pytest.fixture
def read(tmp_path):
    def read(text, **hints):
        (tmp_path / "take.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_recording(tmp_path / "take.csv", Hints(**hints))

    return read


def lines(*rows):
    return "\n".join(rows) + "\n"


def each_cell(change, text=CLEAN, separator=","):
    return lines(*(separator.join(map(change, row.split(","))) for row in text.splitlines()))


def with_cell(row, column, value):
    cells = ROWS[row].split(",")
    cells[column] = value
    return lines(HEADER, *ROWS[:row], ",".join(cells), *ROWS[row + 1 :])


def with_times(times, heading="time"):
    rows = (f"{times(at)},{row.partition(',')[2]}" for at, row in enumerate(ROWS))
    return lines(HEADER.replace("time", heading), *rows)


def grouped(cell):
    return cell if cell[0].isalpha() else f"{float(cell):,.4f}"


def assert_is_truth(found, truth=TRUTH):
    assert to_standard(found.layout, found.joints) == pytest.approx(truth.joints, abs=1e-5)
    assert found.times == pytest.approx(truth.times - truth.times[0], abs=1e-3)


MILLIMETRES = table(TRUTH, scale=1000)
SPACED = with_times(lambda at: f"{at * 33_333 + 900_000:,}".replace(",", " "))
SAME = {
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "upper case": CLEAN.upper(),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": each_cell(lambda cell: f'"{cell.replace(".", ",")}"'),
    "thousands": each_cell(lambda cell: f'"{grouped(cell)}"', MILLIMETRES),
    "german thousands": each_cell(grouped, MILLIMETRES, ";").translate({44: 46, 46: 44}),
    "points between thousands in the time": SPACED.translate(str.maketrans(",. ", ";,.")),
    "spaces between thousands": SPACED.replace(" ", "\xa0"),
    "a time with points beside decimal commas": re.sub(
        r"(?m)^(\d+),", r"\1.", CLEAN.replace(",", ";").replace(".", ",")),
    "quoted": each_cell('"{}"'.format),
    "padded": each_cell(" {} ".format),
    "typeset minus": CLEAN.replace("-", "−"),
    "title": 'Visit 3, "kitchen\nsep=,\n\n' + CLEAN,
    "empty rows": lines(HEADER, "", *ROWS[:5], "", "," * 45, *ROWS[5:], "", ""),
    "units row": lines(HEADER, "s" + ",[m]" * 45, *ROWS),
    "ruled": lines(HEADER, "-" + ",-" * 45, *ROWS),
    "notes left out": CLEAN.replace("\n", ",notes\n", 1).rstrip(),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "other columns": lines(f"id,note,{HEADER},screen_x,screen_y", *(
        f'{at},"a, b",{row},3,4' for at, row in enumerate(ROWS))),
    "stopped within a row": CLEAN + "99,0.1,0.2,2",
    "rows written twice": lines(HEADER, *(row for row in ROWS for _ in range(2))),
    "frame numbers": with_times(lambda at: at + 100, "Frame"),
    "milliseconds": with_times(lambda at: round(at * 1000 / 30)),
    "plural heading": with_times(lambda at: round(at * 1000 / 30), "Timestamps"),
    "windows ticks": with_times(lambda at: 638_000_000_000_000_000 + at * 333_333, "Ticks"),
    "latin-1 micro": with_times(lambda at: at * 33_333, "time (µs)").encode("latin-1"),
    "time of day": with_times(
        lambda at: f"23:59:{59 + at / 30:07.4f}" if at < 30 else f"00:00:{at / 30 - 1:07.4f}"),
    "dates": with_times(lambda at: f"2024-02-29T10:15:{at / 30:07.4f}+01:00", "Timestamp"),
}  # fmt: skip


@pytest.mark.parametrize("name", SAME)
def test_the_way_it_was_saved_makes_no_difference(name, read):
    assert_is_truth(read(SAME[name]))


BAD = {
    "line 5: expected a number under 'head_y', not 'oops'": with_cell(3, 2, "oops"),
    "line 5: expected a time under 'time', not an empty cell": with_cell(3, 0, ""),
    "line 5: expected a time": with_cell(3, 0, "inf"),
    "line 5: time runs backwards": with_cell(3, 0, "0.01"),
    "line 7: time runs backwards": with_cell(3, 0, "0.01").replace("\n", "\n\n", 2),
    "line 5: there are more cells": with_cell(3, 2, "0,5"),
    "line 5: the row ends before": lines(HEADER, *ROWS[:3], ROWS[3].partition(",")[2], *ROWS[4:]),
    "line 5: a quotation mark": with_cell(3, 2, '"0.5'),
    "holds no frames": HEADER,
    "no z to go with 'head_x'": CLEAN.replace("head_z", "depth"),
    "mean the same": CLEAN.replace("neck_x", "Head X"),
    "left_wrist": CLEAN.replace("left_wrist", "left_paw"),
    "names no joints that are known": re.sub(r"(\w+)_([xyz])", r"die_\1_\2", CLEAN),
    "too coarse, with 2 poses": lines(
        HEADER, *(f"{r[:-1]}{last}" for r in ROWS for last in ("", "e1"))
    ),
    "--time-unit": with_times(lambda at: at * 140_000, "stamp").replace("head_", "head."),
}


@pytest.mark.parametrize("message", BAD)
def test_a_fault_is_named(message, read):
    with pytest.raises(InputError, match=rf"take\.csv.*{re.escape(message)}"):
        read(BAD[message])


def kinect(**options):
    return table(TRUTH, "kinect1", **options)


@pytest.mark.parametrize(
    ("text", "hints"),
    [
        (kinect(scale=1 / 0.0254), {"units": "in"}),
        (kinect(axes=(1, 0, 2), scale=np.array([1, -1, 1])), {"axes": "-y,x,z"}),
        (with_times(lambda at: at // 30), {"rate": 30}),
        (with_times(lambda at: f"{at // 30},7", "Stamp,BodyID"), {"rate": 30}),
    ],
    ids=["inches", "x up", "whole seconds", "whole seconds and an id"],
)
def test_what_a_file_leaves_open_is_settled_by_the_option_that_it_names(text, hints, read):
    with pytest.raises(InputError, match="--" + next(iter(hints))):
        read(text)
    assert_is_truth(read(text, **hints))


@pytest.mark.parametrize("lead", ["{time},7", "7,{time}", "{frame},{time}", "{time},{frame}"])
def test_the_cells_before_unnamed_joints_are_told_apart(lead, read):
    rows = table(TRUTH, "kinect2", heading=None, time=None, state=2).splitlines()
    leads = (lead.format(frame=at, time=1000 + 50 * at) for at in range(len(rows)))
    found = read(lines(*map(",".join, zip(leads, rows, strict=True))))
    assert len(set(found.ids)) == 1
    assert found.times[20] == 1


def test_the_time_unit_can_be_given(read):
    assert read(with_times(lambda at: at * 500), time_unit="ms").times[2] == 1


def test_unnamed_joints_in_another_order_are_refused(read):
    rows = np.loadtxt(kinect(heading=None, time=None).splitlines(), delimiter=",")
    with pytest.raises(InputError, match="make no body"):
        read(lines(*(",".join(map(str, np.roll(row, 6))) for row in rows)))


def test_a_back_turned_to_the_sensor_is_not_mirrored(read):
    truth = movement(("kick", "bend"), heading=180)
    assert_is_truth(read(table(truth)), truth)
    crouching = truth.joints.copy()
    crouching[:, [10, 13], 2] += 0.1
    truth = replace(truth, joints=crouching)
    assert_is_truth(read(table(truth, "kinect1")), truth)


def test_our_own_form_is_taken_at_its_word_for_someone_lying_down(read):
    lying = replace(TRUTH, joints=TRUTH.joints[..., [0, 2, 1]] * np.float32([1, -1, 1]))
    assert_is_truth(read(table(lying)), lying)


@pytest.mark.parametrize("mark", ["", "NaN", "NA", "-inf", "null", "3.4e38"])
def test_a_joint_with_no_number_is_missing(mark, read):
    missing = np.isnan(read(with_cell(3, 2, mark)).joints)
    assert np.argwhere(missing).tolist() == [[3, 0, 0], [3, 0, 1], [3, 0, 2]]


def test_a_row_of_zeros_or_a_time_alone_is_an_empty_room(read):
    found = read(lines(HEADER, "-0.2", "-0.1" + ",0" * 45, *ROWS))
    assert [len(frame.ids) for frame in found][:3] == [0, 0, 1]


def test_a_tracking_id_beats_the_slot_and_stays_exact(read):
    ids = 72057594037928001, 72057594037928002
    rows = [f"{slot},{ids[slot ^ at % 2]},{row}" for at, row in enumerate(ROWS) for slot in (0, 1)]
    found = read(lines(f"BodyIndex,TrackingId,{HEADER}", *rows))
    assert {frame.ids for frame in found} == {ids}


def test_people_may_have_names_and_be_listed_one_after_the_other(read):
    rows = [f"{name},{row}" for name in ("Ann", "Bob") for row in ROWS]
    assert [frame.ids for frame in read(lines(f"person,{HEADER}", *rows))] == [(1, 2)] * len(ROWS)


def test_tracking_states_are_kept(read):
    assert (read(table(TRUTH, "kinect2", heading=None, state=2)).states == 2).all()
    text = table(TRUTH, "kinect2", state="Tracked").replace(",Tracked", ",Inferred", 1)
    assert read(text).states[0, :2].tolist() == [1, 2]


def test_further_joints_keep_their_place_and_never_start_a_formula(tmp_path):
    layout = Layout("own", ("left_upper_arm", "left_hip_joint", "=cmd()", *STANDARD.joints))
    joints = np.concatenate([TRUTH.joints[:, :3] + 1, TRUTH.joints], axis=1)
    write_csv(tmp_path / "a.csv", Recording.of_one_body(joints, TRUTH.times, layout))
    found = read_recording(tmp_path / "a.csv")
    assert found.layout.joints == (*STANDARD.joints, "left_upper_arm", "left_hip_joint", "cmd")
    assert np.array_equal(found.joints, np.roll(joints, -3, axis=1))


@given(st.lists(st.sets(st.integers(0, 2**64 - 1), max_size=3), min_size=1, max_size=40))
def test_what_is_written_is_read_back_exactly(tmp_path_factory, crowds):
    frames = [
        Frame(at / 30, STANDARD, tuple(sorted(ids)), TRUTH.joints[at : at + len(ids)])
        for at, ids in enumerate(crowds)
    ]
    written, path = Recording.of_frames(frames), tmp_path_factory.getbasetemp() / "round.csv"
    write_csv(path, written)
    found = read_recording(path)
    for column in ("times", "offsets", "ids", "joints"):
        assert np.array_equal(getattr(found, column), getattr(written, column))
