import numpy as np
import pytest
from helpers import bundled

from handspell.core import DescriptionError
from handspell.notation import parse_description
from handspell.synth.postures import sample_poses
from handspell.synth.skeleton import LOWER, UPPER, Skeleton


def sign(text):
    return parse_description(f"[signs.A]\n{text}").signs["A"]


def joints(text):
    poses = sample_poses(sign(text)[0].start, 200, np.random.default_rng(0))
    assert (poses.angles >= LOWER).all()
    assert (poses.angles <= UPPER).all()
    return Skeleton.average().joints(poses.angles) @ poses.turns.transpose(0, 2, 1)


@pytest.mark.parametrize(
    ("name", "signs", "moving"),
    [("jsl", 81, 40), ("asl", 26, 2), ("ukrainian", 33, 9), ("csl", 30, 0), ("csl-coded", 39, 0), ("gestures", 13, 0)],
)
def test_bundled_alphabets_are_whole(name, signs, moving):
    forms = bundled(name).signs.values()
    assert (len(forms), sum(bool(each[0].steps) for each in forms)) == (signs, moving)


def test_case_and_spacing_do_not_matter():
    assert sign('Index = " Half-Bent  OR straight"\nPALM = "Left Ｏｕｔ"') == sign(
        'index = "half bent or straight"\npalm = "left-out"'
    )


def test_like_and_variants_combine():
    text = '[signs.A]\nindex = "straight"\nvariants = [{ palm = "in" }]\n[signs.B]\nlike = "A"\nmovement = "up, down"'
    signs = parse_description(text).signs
    assert [form.start for form in signs["B"]] == [form.start for form in signs["A"]]
    assert [len(form.steps) for form in signs["B"]] == [2, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            'index = "strait"',
            r"sign 'A': index: 'strait' is not known \(did you mean 'straight'\?\). Allowed: .*hooked",
        ),
        ('pinky = "straight"', "sign 'A': 'pinky' is not known.*little"),
        ('thumb = "touching nose"', "sign 'A': thumb: 'nose'.*index, middle, ring, little"),
        ('palm = "up"', "sign 'A': the palm cannot face"),
        ('like = "A"', "circle"),
        ('after = "Z"', "sign 'A': after: 'Z' is not known"),
        ('movement = "sideways"', "sign 'A': movement: .*left, right"),
        ("index = 3", "words in quotes"),
        ("index = straight", "line 2.*quotes"),
        ('variants = [{ movement = "up" }]', "some of its variants move"),
    ],
)
def test_a_mistake_names_the_sign_and_what_is_allowed(text, message):
    with pytest.raises(DescriptionError, match=message):
        sign(text)


@pytest.mark.parametrize(("finger", "tip"), [("index", 8), ("middle", 12), ("ring", 16), ("little", 20)])
def test_the_thumb_reaches_the_finger_it_touches(finger, tip):
    posed = joints(f'fingers = "straight"\n{finger} = "curved"\nthumb = "touching {finger}"')
    assert np.median(np.linalg.norm(posed[:, 4] - posed[:, tip], axis=1)) < 0.15


@pytest.mark.parametrize(("points", "axis"), [("up", (0, 1, 0)), ("left", (1, 0, 0)), ("down", (0, -1, 0))])
def test_straight_fingers_point_as_described(points, axis):
    posed = joints(f'fingers = "straight"\npalm = "in"\npoints = "{points}"')
    finger = posed[:, 12] - posed[:, 9]
    assert np.median(finger @ axis / np.linalg.norm(finger, axis=1)) > 0.9
