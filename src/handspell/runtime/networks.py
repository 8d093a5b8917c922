"""Google's palm, landmark and face networks (Apache-2.0)."""

from pathlib import Path

from handspell.runtime.downloads import Wheel

_WHEEL = Wheel(
    "the hand networks",
    "mediapipe==0.10.21",
    36,
    "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3",
    (
        "mediapipe/modules/palm_detection/palm_detection_lite.tflite",
        "mediapipe/modules/hand_landmark/hand_landmark_full.tflite",
        "mediapipe/modules/face_detection/face_detection_short_range.tflite",
    ),
)


def network_path(name: str) -> Path:
    """The .tflite file of a network, fetched first if need be."""
    return _WHEEL.path(f"{name}.tflite")
