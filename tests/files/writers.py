"""Writes one simulated movement as each recorder and data set would have written it."""

import json
from functools import cache, partial

import numpy as np

from skeleton_drivers import LAYOUTS, STANDARD
from skeleton_drivers.files import write_csv
from skeleton_drivers.files.writing import write_skel
from skeleton_drivers.simulator import perform

LIMBS = """ShoulderLeft ElbowLeft WristLeft HandLeft ShoulderRight ElbowRight WristRight HandRight
    HipLeft KneeLeft AnkleLeft FootLeft HipRight KneeRight AnkleRight FootRight"""
NAMES = {
    "kinect1": f"HipCenter Spine ShoulderCenter Head {LIMBS}".split(),
    "kinect2": f"""SpineBase SpineMid Neck Head {LIMBS} SpineShoulder HandTipLeft ThumbLeft
        HandTipRight ThumbRight""".split(),
    "azure": [
        *["PELVIS", "SPINE_NAVEL", "SPINE_CHEST", "NECK"],
        *(
            f"{part}_{side}"
            for parts in ("CLAVICLE SHOULDER ELBOW WRIST HAND HANDTIP THUMB", "HIP KNEE ANKLE FOOT")
            for side in ("LEFT", "RIGHT")
            for part in parts.split()
        ),
        *["HEAD", "NOSE", "EYE_LEFT", "EAR_LEFT", "EYE_RIGHT", "EAR_RIGHT"],
    ],
    "standard": STANDARD.joints,
    "mediapipe": LAYOUTS["mediapipe"].joints,
}
AZURE_AXES = np.array([-1, -1, 1])


@cache
def movement(script=("wave",), rate=30, rest=0.2, heading=0):
    return perform(script, seed=3, rate=rate, rest=rest, heading=heading).recording


def joints(recording, names):
    """(frames, names, 3). A joint beyond the standard ones is put at the nearest of those."""
    pose = dict(zip(STANDARD.joints, recording.joints.astype(float).swapaxes(0, 1), strict=True))

    def place(name):
        side = name.partition("_")[0]
        if name in pose:
            return pose[name]
        if name.endswith(("hand", "tip", "thumb", "index", "pinky")):
            return pose[f"{side}_wrist"]
        if name.endswith(("foot", "heel")):
            return pose[f"{side}_ankle"]
        if name.endswith(("shoulder", "chest", "clavicle")):
            return pose["neck"]
        return (pose["left_hip"] + pose["right_hip"]) / 2 if name == "pelvis" else pose["head"]

    return np.stack([place(name) for name in names], axis=1)


def text(rows, separator=","):
    def cell(value):
        return f"{value:.10g}" if isinstance(value, float) else str(value)

    return "".join(separator.join(map(cell, row)) + "\n" for row in rows)


def table(
    recording,
    layout="standard",
    heading="{}_{}",
    time="time",
    per_second=1,
    origin=0,
    scale=1,
    axes=(0, 1, 2),
    state=None,
    separator=",",
    end=(),
):
    """With no `heading`, it has no header. With no `time`, it has no time column."""
    points = joints(recording, LAYOUTS[layout].joints)[..., list(axes)] * scale
    parts = ["x", "y", "z"] + ["state"] * (state is not None)
    rows = []
    for seconds, body in zip(recording.times, points.tolist(), strict=True):
        stamp = float(seconds) if per_second == 1 else origin + round(seconds * per_second)
        cells = [cell for point in body for cell in [*point, state][: len(parts)]]
        rows.append([stamp] * bool(time) + cells + list(end))
    if heading:
        name = heading if callable(heading) else heading.format
        rows.insert(0, [time] * bool(time) + [name(j, p) for j in NAMES[layout] for p in parts])
    return text(rows, separator)


def sides(template):
    return [template.format(side) for side in ("left", "right")]


def kard(recording):
    names = """head neck right_shoulder right_elbow right_wrist left_shoulder left_elbow left_wrist
        torso right_hip right_knee right_ankle left_hip left_knee left_ankle"""
    return text((joints(recording, names.split()) * [-1000, 1000, 1000]).reshape(-1, 3), " ")


def action3d(recording):
    names = [*sides("{}_shoulder"), "neck", "torso", *sides("{}_hip"), "pelvis"]
    for part in ("elbow", "wrist", "hand", "knee", "ankle", "foot"):
        names += sides(f"{{}}_{part}")
    return text(([*p, 1] for p in joints(recording, [*names, "head"]).reshape(-1, 3)), " ")


def cad60(recording):
    names = """head neck torso right_shoulder right_elbow left_shoulder left_elbow right_hip
        right_knee left_hip left_knee right_wrist left_wrist right_ankle left_ankle"""
    rows = []
    for frame, body in enumerate(joints(recording, names.split()) * [-1000, 1000, 1000], 1):
        cells = [[0.5] * 10 * (at < 11) + [*point, 1] for at, point in enumerate(body)]
        rows.append([frame, *(cell for joint in cells for cell in joint), ""])
    return text(rows) + "END\n"


def kinect1(recording):
    return joints(recording, LAYOUTS["kinect1"].joints)


def daily(recording, bodies=lambda frame, body: [body]):
    rows = [[len(recording), 20]]
    for frame, body in enumerate(kinect1(recording)):
        points = [point for each in bodies(frame, body) for point in each]
        rows.append([2 * len(points)])
        rows += [row for point in points for row in ([*point, 1], [0.5, 0.5, 18000, 0])]
    return text(rows, " ")


def utkinect(recording):
    return text(([100 + 2 * f, *b.ravel()] for f, b in enumerate(kinect1(recording))), "  ")


def precog(recording, actions=()):
    actions = [*actions, *[0] * len(recording)]
    rows = [
        [*(text([point], " ").strip() for point in body), actions[frame]]
        for frame, body in enumerate(kinect1(recording))
    ]
    return "; ".join(NAMES["kinect1"]) + "\n" + text(rows, ";")


def ntu(recording, ids=lambda frame: [72057594037928001]):
    rows = [[len(recording)]]
    for frame, body in enumerate(joints(recording, LAYOUTS["kinect2"].joints)):
        rows.append([len(ids(frame))])
        for number in ids(frame):
            rows += [[number, 0, 1, 1, 1, 1, 0, 0.02, 0.05, 2], [25]]
            rows += [[x + (number + 1) % 2, y, z, *[0.5] * 8, 2] for x, y, z in body]
    return text(rows, " ").replace("\n", "\r\n")


def azure_json(recording):
    points = joints(recording, LAYOUTS["azure"].joints)[:, ::-1] * AZURE_AXES * 1000
    frames = [
        {
            "timestamp_usec": 333500 + round(seconds * 1e6),
            "bodies": [{"body_id": 7, "joint_positions": body.tolist()}],
        }
        for seconds, body in zip(recording.times, points, strict=True)
    ]
    return json.dumps({"frames": frames, "joint_names": NAMES["azure"][::-1]})


def studio_points(recording, names):
    """Relative to the first joint, and facing +z, as motion capture has people."""
    points = joints(recording, names) * [-1, 1, -1]
    points[:, 1:] -= points[:, :1]
    return points


def bvh(recording):
    """In centimetres. Every joint hangs from the hips and moves by its own position channels."""
    parts = {"shoulder": "Arm", "elbow": "ForeArm", "wrist": "Hand"}
    parts |= {"hip": "UpLeg", "knee": "Leg", "ankle": "Foot"}
    names = {"head": "Head", "neck": "Neck", "torso": "Spine"}
    names |= {f"{s}_{p}": s.title() + b for s in ("left", "right") for p, b in parts.items()}
    block = "{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n"
    tree = "".join(f"JOINT mixamorig:{name}\n{block}}}\n" for name in names.values())
    motion = text(
        studio_points(recording, ["pelvis", *names]).reshape(len(recording), -1) * 100, " "
    )
    head = f"MOTION\nFrames: {len(recording)}\nFrame Time: {1 / 30}\n"
    return f"HIERARCHY\nROOT mixamorig:Hips\n{block}{tree}}}\n{head}{motion}"


def write_amc(path, recording):
    parts = {"shoulder": "clavicle", "elbow": "humerus", "wrist": "radius"}
    parts |= {"hip": "hipjoint", "knee": "femur", "ankle": "tibia"}
    names = {"head": "head", "neck": "lowerneck", "torso": "lowerback"}
    names |= {f"{s}_{p}": s[0] + b for s in ("left", "right") for p, b in parts.items()}
    bone = "begin\nname {}\ndirection 0 1 0\nlength 0\naxis 0 0 0 XYZ\ndof tx ty tz\nend\n"
    path.with_suffix(".asf").write_text(
        ":units\nlength 0.45\n:root\norder TX TY TZ\n:bonedata\n"
        + "".join(map(bone.format, names.values()))
        + f":hierarchy\nbegin\nroot {' '.join(names.values())}\nend\n"
    )
    rows = [[":FULLY-SPECIFIED"], [":SAMPLES-PER-SECOND", 30]]
    for frame, body in enumerate(studio_points(recording, ["pelvis", *names]) * 0.45 / 0.0254, 1):
        rows += [[frame], *([n, *p] for n, p in zip(["root", *names.values()], body, strict=True))]
    path.write_text(text(rows, " "))


TEXTS = {
    "kard": kard,
    "cad60": cad60,
    "msr-daily": daily,
    "utkinect": utkinect,
    "precog": precog,
    "ntu": ntu,
    "azure-json": azure_json,
    "bvh": bvh,
    "kinect2-camel-case": partial(
        table, layout="kinect2", heading=lambda j, p: j + p.title(), state="Tracked",
        time="Timestamp", per_second=1000, origin=1_700_000_000_000, end=[""],
    ),
    "kinect2-no-header": partial(
        table, layout="kinect2", heading=None, state=2, per_second=10**7, origin=89810293609,
        end=[""],
    ),
    "kinect2-no-header-no-time": partial(table, layout="kinect2", heading=None, time=None),
    "kinect1-spaces": partial(table, layout="kinect1", heading="{}.{}", separator="  "),
    "kinect1-left-handed-axes": partial(table, layout="kinect1", scale=np.array([-100, 100, 100])),
    "kinect1-z-up": partial(table, layout="kinect1", axes=(2, 0, 1), scale=np.array([1, -1, 1])),
    "kinect1-z-towards": partial(table, layout="kinect1", scale=np.array([1, 1, -1])),
    "azure-brackets": partial(
        table, layout="azure", heading="{} ({})", state=2, time="timestamp", per_second=10**6,
        scale=AZURE_AXES * 1000, separator=";",
    ),
    "azure-numbered": partial(
        table, layout="azure", heading=lambda j, p: f"joint{NAMES['azure'].index(j)}_{p}",
        time="t", per_second=10**9, scale=AZURE_AXES * 1000,
    ),
    "hands-for-wrists": partial(
        table, heading=lambda j, p: f"{j.replace('wrist', 'hand')}.{p} [mm]", scale=1000,
        time="Time (s)", separator="\t",
    ),
    "axis-first": partial(table, heading="{1}_{0}"),
    "mediapipe": partial(table, layout="mediapipe", scale=AZURE_AXES),
}  # fmt: skip
WRITERS = {
    "csv": write_csv,
    "skel": write_skel,
    "amc": write_amc,
    **{
        name: lambda path, recording, make=make: path.write_bytes(make(recording).encode())
        for name, make in TEXTS.items()
    },
}
