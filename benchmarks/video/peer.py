# /// script
# dependencies = ["mediapipe==1.5.0"]
# ///
"""The peer: the `mediapipe` package, which reports usage and so runs apart, with no network.

It takes pickled (seconds, picture) pairs on standard input, or None before each video. It answers
each pair with its (33, 2) pixels or None, and the CPU seconds taken.
"""

import pickle
import sys
from time import process_time

import mediapipe
from mediapipe.tasks.python import BaseOptions, vision

options = vision.PoseLandmarkerOptions(BaseOptions(sys.argv[1]), vision.RunningMode.VIDEO)
landmarker = None
while sys.stdin.buffer.peek(1):
    request = pickle.load(sys.stdin.buffer)
    if request is None:
        landmarker = vision.PoseLandmarker.create_from_options(options)
        continue
    time, picture = request
    began = process_time()
    image = mediapipe.Image(mediapipe.ImageFormat.SRGB, picture)
    people = landmarker.detect_for_video(image, round(1000 * time)).pose_landmarks
    taken = process_time() - began
    pixels = [(p.x * image.width, p.y * image.height) for p in people[0]] if people else None
    pickle.dump((pixels, taken), sys.stdout.buffer)
    sys.stdout.flush()
