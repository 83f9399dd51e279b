"""Falls that a model finds in the videos, from the pictures on."""

from benchmarks.common import table
from benchmarks.video.material import pose_model, videos
from recognizer import load_model
from recognizer.archive import events_in
from recognizer.core.events import ActionStart
from skeleton_drivers.files import Hints, read_frames


def main(model_name: str) -> None:
    """A fall is found if `fall` is reported after its makers' span begins. Any other is false."""
    model, hints = load_model(model_name), Hints(pose_model=pose_model())
    rows, found, false, surplus = [], [], [], 0
    for video in videos():
        events = events_in(read_frames(video.path, hints), model)
        starts = [event for event in events if isinstance(event, ActionStart)]
        falls = [event.time for event in starts if event.label == "fall"]
        if video.fall:
            found.append(any(time >= video.fall[0] for time in falls))
            surplus += len(falls) - found[-1]
        else:
            false.append(len(falls))
        told = ", ".join(f"{event.label} at {event.time:.1f} s" for event in starts)
        rows.append((video.path.name, f"{video.fall[0]:g} s" if video.fall else "", told))
    table("Events", ("Video", "The fall begins", "Reported"), rows)
    headings = "Falls found", "False falls in the other videos", "Surplus falls in the fall videos"
    figures = f"{sum(found)} of {len(found)}", f"{sum(false)} in {len(false)}", surplus
    table(f"Falls, with the model {model_name}", headings, [figures])
