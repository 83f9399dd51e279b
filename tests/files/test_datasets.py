"""Data set folders: small ones of our own making, then the published ones."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.io import savemat

from skeleton_drivers import LAYOUTS, STANDARD, Span
from skeleton_drivers.errors import InputError
from skeleton_drivers.figure import Figure, to_standard
from skeleton_drivers.files import read_examples, read_recording
from tests.files import writers
from tests.files.writers import movement

TAKE = movement()


def examples_of(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return read_examples(folder)


@pytest.mark.parametrize(
    ("name", "write", "label", "person"),
    [
        ("a13_s04_e01_realworld.txt", writers.kard, "hand_clap", "4"),
        ("a20_s10_e01_skeleton3D.txt", writers.action3d, "pick_up_and_throw", "10"),
        ("a16_s01_e02_skeleton.txt", writers.daily, "sit_down", "1"),
        ("S001C002P030R001A023.skeleton", writers.ntu, "A023", "30"),
    ],
)
def test_a_clips_name_gives_its_label_and_person(name, write, label, person, tmp_path):
    (clip,) = examples_of(tmp_path, {name: write(TAKE)})
    assert (clip.label, clip.person) == (label, person)


def test_only_the_usable_clips_are_read(tmp_path):
    files = {"a01_s01_e01_skeleton3D.txt": "", "a03_s01_e01_skeleton3D.txt": writers.action3d(TAKE)}
    (clip,) = examples_of(tmp_path, files | {"usable-clips.list": "a03_s01_e01\n"})
    assert clip.label == "hammer"


def test_a_second_body_is_not_taken_for_the_first(tmp_path):
    def bodies(frame, body):
        return {4: [body + 1, body], 5: [body, body + 1], 6: []}.get(frame, [body])

    name = "a01_s01_e01_skeleton.txt"
    (clip,) = examples_of(tmp_path, {name: writers.daily(TAKE, bodies)})
    found = to_standard(clip.recording.layout, clip.recording.joints)
    assert found == pytest.approx(np.delete(TAKE.joints, 6, axis=0), abs=1e-5)
    assert [frame.ids for frame in read_recording(tmp_path / name)][4:7] == [(1, 2), (1, 2), ()]


def test_precog_flicker_and_files_of_zeros_are_left_out(tmp_path):
    actions = [0] * 3 + [1] * 7 + [2] * 4 + [0] + [8] * 16
    zeros = replace(TAKE, joints=TAKE.joints * 0)
    files = {
        "Seq1_2.csv": writers.precog(TAKE, actions),
        "Seq2_2.csv": writers.precog(zeros, actions),
    }
    (stream,) = examples_of(tmp_path, files)
    assert stream.spans == (Span("right_punch", 0.1, 0.3), Span("elbow_strike", 0.5, 1))


def test_utkinect_spans_count_from_the_first_frame(tmp_path):
    labels = "s02_e01\nwalk: 130 160\ncarry: NaN NaN\nsitDown: 100 115 \n"
    files = {"joints_s02_e01.txt": writers.utkinect(TAKE), "actionLabel.txt": labels}
    (stream,) = examples_of(tmp_path, files)
    assert stream.spans == (Span("sitDown", 0, 0.25), Span("walk", 0.5, 1))


def test_cad60_has_a_folder_for_each_person(tmp_path):
    files = {"data3/051.txt": writers.cad60(TAKE), "data3/052.txt": "has no label"}
    (clip,) = examples_of(
        tmp_path, files | {"data3/activityLabel.txt": "051,cooking (chopping),\nEND"}
    )
    assert (clip.label, clip.person) == ("cooking_chopping", "3")


def test_smartfall_stays_upright_for_somebody_who_lies_throughout(tmp_path):
    lying = writers.joints(TAKE, LAYOUTS["azure"].joints)[..., [0, 2, 1]]
    text = writers.text((lying * writers.AZURE_AXES * 1000).reshape(len(TAKE), -1).tolist())
    (clip,) = examples_of(tmp_path, {"young/skeleton/S31A12T02.csv": text})
    assert (clip.label, clip.person) == ("fall_left", "31")
    assert clip.recording.joints == pytest.approx(lying, abs=1e-5)


def test_msrc12_tags_become_spans_that_never_overlap(tmp_path):
    take = movement(rest=2)
    joints = writers.joints(take, LAYOUTS["kinect1"].joints)
    cells = np.dstack([joints, np.ones(joints.shape[:2])]).reshape(len(take), -1).tolist()
    rows = [[round((7 + time) * 1e6), *row] for time, row in zip(take.times, cells, strict=True)]
    tags = "".join(f"{(7 + tag) * 49_875_000:.0f};G2  Duck\n" for tag in (1, 1.03, 2, 5))
    files = {
        "P1_1_2A_p07.csv": writers.text(rows, " "),
        "P1_1_2A_p07.tagstream": f"XQPCTick;Tag\n{tags}",
    }
    (stream,) = examples_of(tmp_path, files)
    assert stream.spans == (Span("duck", 0, 1.5), Span("duck", 1.5, 2.5), Span("duck", 3.5, 5.5))
    assert stream.person == "7"
    assert stream.recording.joints == pytest.approx(joints, abs=1e-5)


def test_both_forms_of_mhad_give_one_movement_but_are_never_mixed(tmp_path):
    leg, arm = ("hip", "knee", "ankle", "foot"), ("shoulder", "elbow", "wrist")
    legs, arms = ([f"{s}_{p}" for s in ("left", "right") for p in limb] for limb in (leg, arm))
    joints = writers.joints(TAKE, ["pelvis", *legs, "neck", *arms])
    x, y, z = np.moveaxis(joints * 1000, -1, 0)
    forms = {"Mocap/K1_mocap": [-x, y, -z], "D-Mocap/K1_kinect": [z[:, :1] - z, x[:, :1] - x, y]}
    for name, axes in forms.items():
        path = tmp_path / f"{name}_S04_A06_R01.mat"
        path.parent.mkdir()
        savemat(path, {"joints": np.dstack(axes)})
        (clip,) = read_examples(path.parent)
        found = clip.recording.joints
        assert (clip.label, clip.person) == ("wave_one_hand", "4")
        assert found - found[:, :1] == pytest.approx(joints - joints[:, :1], abs=1e-5)
    with pytest.raises(InputError, match="one form, Mocap or D-Mocap"):
        read_examples(tmp_path)


def test_another_matlab_file_or_a_cut_one_is_refused(tmp_path):
    path = tmp_path / "K1_mocap_S04_A06_R01.mat"
    savemat(path, {"joints": np.ones((9, 20, 3))})
    with pytest.raises(InputError, match="frames × 16 × 3"):
        read_recording(path)
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(InputError, match="cannot be read as a MATLAB file"):
        read_recording(path)


def test_florence_is_one_table_of_many_clips(tmp_path):
    poses = (TAKE.joints * 1000).reshape(len(TAKE), -1).tolist()
    rows = [[*clip, *pose] for clip in ([1, 1, 1], [2, 1, 4], [3, 2, 9]) for pose in poses]
    clips = examples_of(
        tmp_path, {"Florence_dataset_WorldCoordinates.txt": writers.text(rows, " ")}
    )
    assert [(c.label, c.person) for c in clips] == [("wave", "1"), ("clap", "1"), ("bow", "2")]
    assert clips[2].recording.joints == pytest.approx(TAKE.joints, abs=1e-5)
    assert clips[2].recording.times[30] == pytest.approx(1)


def test_uiprmd_offsets_are_turned_by_the_angles_beside_them(tmp_path):
    arm, leg = [[2, 0, 0], [15, 0, 0], [27, 0, 0], [24, 0, 0]], [[8, 0, 0], *[[0, -40, 0]] * 2]
    limbs = [np.multiply(limb, [s, 1, 1]) for limb in (arm, [*leg, [0, 0, 9]]) for s in (1, -1)]
    spine = [[0, 80, -240], [0, 28, 0], [0, 22, 0], [0, 1, 0], [0, 7, 0], [0, 16, 0]]
    angles = np.zeros((22, 3))
    angles[11] = 0, 0, -90  # the right arm goes up
    positions = tmp_path / "Positions" / "m07_s01_e01_positions.txt"
    for path, row in (positions, np.vstack([spine, *limbs])), (tmp_path / "Angles" / "a", angles):
        path.parent.mkdir()
        path.write_text(writers.text([row.ravel().tolist()] * 3))
    with pytest.raises(InputError, match=r"m07_s01_e01_angles\.txt beside it"):
        read_recording(positions)
    path.rename(path.with_name("m07_s01_e01_angles.txt"))
    found = read_recording(positions)
    wrist = found.joints[0, found.layout.joints.index("right_wrist")]
    assert wrist == pytest.approx([0.17, 0.8 + 0.5 + 0.51, 2.4], abs=1e-5)


def test_cmu_is_labelled_by_its_index(tmp_path):
    writers.write_csv(tmp_path / "16_11.csv", TAKE)
    (clip,) = examples_of(tmp_path, {"index.csv": 'file,description\n16_11.csv,"Walk, veer"\n'})
    assert (clip.label, clip.person) == ("walk_veer", "16")


def assert_is_a_person(recordings):
    """Upright, life-sized and unmirrored."""
    poses = np.concatenate([to_standard(r.layout, r.joints) for r in recordings])
    poses[:, 0] = np.where(np.isnan(poses[:, 0]), poses[:, 1], poses[:, 0])  # MHAD has no head
    figure = Figure(STANDARD, poses)
    assert figure.shares_upright()["y"] > 0.8
    assert 1.2 < figure.ankle_to_head() < 1.8
    assert np.nanmedian(figure.right()[:, 0]) > 0.5
    reach = figure["right_wrist"] + figure["left_wrist"] - 2 * figure["torso"]
    assert np.nanmean((reach * np.cross(figure.up(), figure.right())).sum(axis=1)) > 0


@pytest.mark.parametrize(
    ("name", "recordings", "labels", "people", "actions", "even_actions"),
    [
        ("kard", 540, 18, 10, 0, 0),
        ("msr-action3d", 557, 20, 10, 0, 0),
        ("msr-daily", 320, 16, 10, 0, 0),
        ("cad60", 68, 14, 4, 0, 0),
        ("hdm05", 287, 11, 5, 0, 0),
        ("utkinect", 20, 10, 10, 199, 99),
        ("precog", 70, 8, 12, 350, 170),
        ("smartfall", 758, 14, 20, 0, 0),
        ("msrc12", 297, 12, 15, 3104, 0),
        ("mhad/Mocap", 659, 11, 12, 0, 0),
        ("mhad/D-Mocap", 659, 11, 12, 0, 0),
        ("uiprmd", 50, 10, 5, 500, 0),
        ("uiprmd/incorrect.csv", 50, 10, 5, 500, 0),
    ],
)
def test_a_published_set(data, name, recordings, labels, people, actions, even_actions):
    examples = read_examples(data / name)
    spans = [(span, example) for example in examples for span in example.spans]
    assert len(examples) == recordings
    assert len({span.label for span, _ in spans} or {e.label for e in examples}) == labels
    assert len({example.person for example in examples}) == people
    assert len(spans) == actions
    assert sum(int(example.person) % 2 == 0 for _, example in spans) == even_actions
    assert all(0 <= s.start < s.end <= e.recording.times[-1] + 0.1 for s, e in spans)
    assert all(span.end - span.start < 15 for span, _ in spans)
    assert_is_a_person(example.recording for example in examples)


@pytest.mark.parametrize(
    ("pattern", "rate"), [("kinect*/*.csv", 30), ("azure*/*.csv", 30), ("cmu*/*.[ab][mv][ch]", 120)]
)
def test_the_samples_of_real_recorders(data, pattern, rate):
    recordings = [read_recording(path) for path in (data / "samples").glob(pattern)]
    assert recordings
    for recording in recordings:
        assert 1 / np.median(np.diff(recording.times)) == pytest.approx(rate, rel=0.02)
        assert_is_a_person([recording])
