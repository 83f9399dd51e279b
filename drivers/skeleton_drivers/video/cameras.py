"""Opens a camera through FFmpeg, which has another interface to it on each system."""

import sys

import av
from av.container import InputContainer

from skeleton_drivers.sensors.device import DeviceError

# The networks need no more pixels, and over USB 2 larger pictures come at a lower rate.
_MODES: list[dict[str, str]] = [
    {"video_size": "640x480", "framerate": "30"},
    {"framerate": "30"},
    {},
]
_PERMISSIONS = {
    "win32": "let desktop apps use it in Settings, Privacy & security, Camera",
    "darwin": "let your terminal use it in System Settings, Privacy & Security, Camera",
    "linux": "add your user to the group `video` and log in again",
}


def camera_address(number: int, platform: str) -> tuple[str, str]:
    """FFmpeg's name for the camera, and for the interface that has it."""
    if platform == "darwin":
        return f"{number}:none", "avfoundation"
    if platform != "win32":
        return f"/dev/video{number}", "v4l2"
    cameras = [each for each in av.enumerate_input_devices("dshow") if "video" in each.media_types]
    if number >= len(cameras):
        raise DeviceError(_absent(number))
    return f"video={cameras[number].name}", "dshow"


def open_camera(number: int, platform: str = sys.platform) -> InputContainer:
    """In the first of the modes that the camera has. Raises `DeviceError`."""
    permission = _PERMISSIONS.get(platform, _PERMISSIONS["linux"])
    for mode in _MODES:
        try:
            address, interface = camera_address(number, platform)
            return av.open(address, "r", format=interface, options=mode)
        except FileNotFoundError:
            raise DeviceError(_absent(number)) from None
        except PermissionError:
            raise DeviceError(f"no permission to use camera {number}; {permission}") from None
        except av.FFmpegError as error:
            cause = error.strerror
    # Windows and macOS give one and the same error for most causes.
    raise DeviceError(
        f"camera {number} cannot be opened ({cause}); check that it is plugged in and that no "
        f"other program has it, and {permission}"
    )


def _absent(number: int) -> str:
    return f"there is no camera {number}; plug it in, or choose another with webcam:N"
