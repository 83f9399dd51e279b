"""Chooses the reader for a file by its content."""

import re
from collections.abc import Callable
from pathlib import Path

from skeleton_drivers.errors import InputError
from skeleton_drivers.figure import ALONG, Figure, median, turned
from skeleton_drivers.files import dataset_files
from skeleton_drivers.files.amc import read_amc
from skeleton_drivers.files.arrays import MATLAB, NUMPY, ZIP, read_arrays
from skeleton_drivers.files.azure_json import read_azure_json
from skeleton_drivers.files.bvh import read_bvh
from skeleton_drivers.files.clock import possible_units, usual_step
from skeleton_drivers.files.hints import Hints
from skeleton_drivers.files.json_poses import read_json
from skeleton_drivers.files.ntu import read_ntu
from skeleton_drivers.files.rows import Rows
from skeleton_drivers.files.tables import read_table

_Reader = Callable[[Path], Rows]

_HEAD_BYTES = 2**17
_NUMBER = r"[-+.\deE]++"
_END = r"[ \t]*\r?\n"
_AZURE = r'(?s)\s*\{\s*"(?=.*"timestamp_usec")(?=.*"(joint_positions|k4abt_sdk_version)")'
_SIGNATURES: dict[str, _Reader] = {
    r"\s*(?i:HIERARCHY\s+ROOT)\s": read_bvh,
    _AZURE: read_azure_json,
    rf"\d+{_END}\d{_END}": read_ntu,
    rf"\d+ 20{_END}(0|40|80){_END}": dataset_files.read_daily,
    rf"\d+(,{_NUMBER}){{170}},{_END}": dataset_files.read_cad60,
    r"HipCenter; ?Spine;[\w; ]+;\s?FootRight\s": dataset_files.read_precog,
}
# Data sets whose files look like anybody's tables: how they start, and their published names.
_LOOKALIKES: list[tuple[str, str, _Reader]] = [
    (rf"(({_NUMBER} +){{2}}{_NUMBER}{_END}){{14}}", r"a\d\d_s.*world.*", dataset_files.read_kard),
    (rf"(({_NUMBER} +){{3}}{_NUMBER}{_END}){{19}}", r"a\d\d_s.*3D.*", dataset_files.read_action3d),
    (rf"\d+(  +{_NUMBER}){{60}}{_END}", r"joints_s\d\d_e.*", dataset_files.read_utkinect),
    (rf"\d+( +{_NUMBER}){{80}}{_END}", r"P\d_\d_\d.*", dataset_files.read_msrc12),
]
# Those that only their names tell apart.
_NAMED: list[tuple[str, str, _Reader]] = [
    (
        rf"{_NUMBER}(,{_NUMBER}){{95}}{_END}",
        dataset_files.SMARTFALL_NAME,
        dataset_files.read_smartfall,
    ),
    (rf"\s*{_NUMBER}([, \t]+{_NUMBER}){{65}}{_END}", r".*_positions.*", dataset_files.read_uiprmd),
    ("MATLAB ", dataset_files.MHAD_NAME, dataset_files.read_mhad),
]
_AMC = r"(?im)^:(fully-specified|degrees|radians)\s|^1\r?\nroot "
_JSON = r'(\s*(//|```).*\n)*\s*(\{\s*["}]|\[\s*[\[{\]n])'


def _is_believable(rows: Rows) -> bool:
    frames = rows.seconds if rows.frames is None else rows.frames / rows.rate
    if frames is not None and "s" not in possible_units(usual_step(frames)):
        return False
    joints = turned(rows.joints[rows.joints.any(axis=(1, 2))], rows.axes or "x,y,z")
    figure = Figure(rows.layout, joints)
    is_upright = figure.shares_upright()["y"] > 0 and not median(figure.right()[:, 0]) < -ALONG
    return figure.is_body() and figure.units() == rows.units and is_upright


def _data_set_rows(path: Path, head: str, hints: Hints) -> Rows | None:
    for signature, name, reader in _NAMED + _LOOKALIKES:
        if re.fullmatch(name, path.name) and re.match(signature, head):
            return reader(path)
    for signature, _, reader in [] if hints.layout or hints.time_unit else _LOOKALIKES:
        try:
            if re.match(signature, head) and _is_believable(rows := reader(path)):
                return rows
        except InputError:  # it is another table, or one whose fault the table's reader names
            continue
    return None


def read_rows(path: Path, hints: Hints) -> Rows:
    with path.open("rb") as file:
        opening = file.read(_HEAD_BYTES)
    head = opening.decode("utf-8-sig", errors="replace")
    if not head.strip():
        raise InputError(f"{path} is empty")
    if rows := _data_set_rows(path, head, hints):
        return rows
    if opening.startswith((NUMPY, ZIP, MATLAB)):
        return read_arrays(path, opening, hints)
    if "\0" in head[:100]:
        raise InputError(f"{path} is neither a known recording nor UTF-8 text; save it as such")
    for signature, reader in _SIGNATURES.items():
        if re.match(signature, head):
            return reader(path)
    if re.match(_JSON, head):
        return read_json(path, hints)
    if ":bonedata" in head:
        raise InputError(f"{path} is a skeleton with no movement; give the AMC file that moves it")
    if re.search(_AMC, head):
        return read_amc(path, hints.skeleton)
    return read_table(path, head, hints)
