"""The JSON of the Azure Kinect's offline processor."""

import json
from pathlib import Path

import numpy as np

from skeleton_drivers.errors import InputError
from skeleton_drivers.files.hints import PER_SECOND
from skeleton_drivers.files.names import body_names, find_layout
from skeleton_drivers.files.rows import Rows
from skeleton_drivers.files.text import read_text
from skeleton_drivers.layouts import AZURE


def read_azure_json(path: Path) -> Rows:
    where = ""
    times, ids, joints = [], [], []
    text = read_text(path)
    try:
        document = json.loads(text)
        names = [str(name) for name in document.get("joint_names", AZURE.joints)]
        nobody = {"body_id": 0, "joint_positions": np.zeros((len(names), 3))}
        for number, frame in enumerate(document["frames"], 1):
            where = f", frame {number}"
            for body in frame["bodies"] or [nobody]:
                times.append(int(frame["timestamp_usec"]) / PER_SECOND["us"])
                ids.append(np.uint64(int(body["body_id"])))
                joints.append(np.array(body["joint_positions"], float).reshape(len(names), 3))
    except (KeyError, ValueError, TypeError, OverflowError, RecursionError) as error:
        cause = f"there is no {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{path}{where}: not the JSON of the Azure Kinect's offline processor: {cause}"
        ) from None
    layout, order = find_layout(body_names(path, names))
    return Rows(
        "Azure Kinect JSON",
        layout,
        np.array(joints).reshape(-1, len(names), 3)[:, order],
        np.array(times),
        ids=np.array(ids, np.uint64),
        units="mm",
        axes="-x,-y,z",
    )
