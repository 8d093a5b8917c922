import csv
import json

import cv2
import numpy as np
import PIL.Image
import pytest
from helpers import frames_of, write_video
from pose_format import Pose
from pose_format.numpy import NumPyPoseBody
from pose_format.pose_header import PoseHeader, PoseHeaderComponent, PoseHeaderDimensions

import handspell
from handspell import InputError, Lexicon, Signing, load_dictionary
from handspell.core import DescriptionError
from handspell.mesh.figure import PALM_METRES, Figure
from handspell.mesh.rig import load_rig
from handspell.notation import parse_description
from handspell.rendering import fast
from handspell.rendering.scene import Camera, Scene
from handspell.rendering.staging import key_hands
from handspell.rendering.truth import Truth
from handspell.synth.backgrounds import plain
from handspell.words import movements

ROWS = "word,shape,place,movement\nrise,v,chest,up\nfall,v,chest,down\nsalute,v,forehead,right\nwave,5,forehead,right\n"


@pytest.fixture(scope="module")
def clips(data):
    with (data / "asl-words/clips.csv").open() as file, np.load(data / "asl-words/clips.npz") as stored:
        rows, points, offsets = list(csv.DictReader(file)), stored["points"], stored["offsets"]
    for row, start, end in zip(rows, offsets, offsets[1:], strict=False):
        x, y, width, height = (float(row[f"face_{key}"]) for key in "xywh")
        row["asl_lex_entry"] = row["asl_lex_entry"].strip()
        row |= {
            "points": points[start:end].astype(float),
            "face": (x - width / 2, y - height / 2, x + width / 2, y + height / 2),
        }
    return rows


def signing_of(clip):
    return Signing.of(np.arange(len(clip["points"])) / 25, clip["points"], clip["face"])


def write_pose(path, clip):
    """As pose-format's MediaPipe estimator writes them: x and y in pixels, z in widths."""
    names = {"FACE_LANDMARKS": 2, "LEFT_HAND_LANDMARKS": 21, "RIGHT_HAND_LANDMARKS": 21}
    parts = [
        PoseHeaderComponent(name, list(map(str, range(count))), [(0, 1)], [(0, 0, 0)], "XYZC")
        for name, count in names.items()
    ]
    face = np.broadcast_to(np.insert(np.reshape(clip["face"], (2, 2)), 2, 0, axis=1), (len(clip["points"]), 2, 3))
    points = np.concatenate([face, clip["points"].reshape(-1, 42, 3)], axis=1)[:, None] * (720, 720, 720 / 1280)
    body = NumPyPoseBody(25, np.nan_to_num(points), np.isfinite(points[..., 0]).astype(float))
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        Pose(PoseHeader(0.2, PoseHeaderDimensions(1280, 720, 0), parts), body).write(file)
    return path


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def vee():
    form = parse_description('[signs.v]\nindex = "straight"\nmiddle = "straight"\nspacing = "spread"').signs["v"][0]
    return key_hands(load_rig(smooth=True), form, Figure())[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("plain.csv", "word,shape,palm,place,movement\nありがとう,て,left,other hand,up\n"),
        (
            "excel.csv",
            "\ufeffMy words;;\r\n\r\nGloss;Hand Type;Palm direction;Position;Motion;Notes\r\n"
            "ありがとう;テ;Left;Other-Hand;UP;x\r\n",
        ),
        ("words.toml", '[words."ありがとう"]\nshape = "て"\npalm = "left"\nplace = "other hand"\nmovement = "up"'),
    ],
)
def test_dictionaries_as_people_write_them(tmp_path, name, text):
    (entry,) = load_dictionary(written(tmp_path / name, text)).entries
    assert (entry.word, entry.elements) == (
        "ありがとう",
        {"shape": "て", "palm": "left", "place": "other hand", "movement": "up"},
    )


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("hi,5,forhead,up", "line 6: word 'hi': place: .*did you mean 'forehead'.*chin"),
        ("hi,claw,chin,up", "line 6: word 'hi': shape: .*Allowed: .*open_b"),
        ("hi,5,chin,sideways", "line 6: word 'hi': movement: .*left, right.*circular"),
        ("hi,5,chin,up, down", "line 6: more cells"),
    ],
)
def test_an_unknown_value_is_named_with_the_allowed_ones(tmp_path, row, message):
    with pytest.raises(DescriptionError, match=message):
        load_dictionary(written(tmp_path / "words.csv", ROWS + row))


def test_a_misspelt_column_is_not_taken_for_a_further_element(tmp_path):
    with pytest.raises(DescriptionError, match="did you mean 'movement'"):
        load_dictionary(written(tmp_path / "words.csv", ROWS.replace("movement", "movment")))


def test_asl_lex_opens_with_further_columns_in_latin_1(data, tmp_path):
    header, *rows = (data / "asl-words/dictionary.csv").read_bytes().splitlines()
    (tmp_path / "signdata.csv").write_bytes(b"\r\n".join([header + b",Gloss", *(row + b",caf\xe9" for row in rows)]))
    dictionary = load_dictionary(tmp_path / "signdata.csv")
    elements = dictionary.entries[dictionary.rows_of("mother")[0]].elements
    assert (len(dictionary.entries), elements["shape"], elements["place"], elements["hands"]) == (
        2723,
        "5",
        "chin",
        "1",
    )


def test_the_starter_on_real_signers(clips):
    lexicon = Lexicon()
    known = [clip for clip in clips if lexicon.dictionary.rows_of(clip["word"])]
    assert np.mean([lexicon.lookup(signing_of(clip)).matches[0].word == clip["word"] for clip in known]) > 0.4


def test_side_scale_and_the_order_of_hands_do_not_matter(clips):
    lexicon, clip = Lexicon(), next(clip for clip in clips if clip["word"] == "mother")
    x1, y1, x2, y2 = 300 * np.array(clip["face"])
    turned = {"points": 300 * clip["points"][:, ::-1] * (-1, 1, 1), "face": (-x2, y1, -x1, y2)}
    one, other = (lexicon.lookup(signing_of(each)).matches for each in (clip, turned))
    assert [match.word for match in one] == [match.word for match in other]


def test_element_models_and_examples_from_pose_files(cli, clips, data, tmp_path):
    dictionary = data / "asl-words/dictionary.csv"
    for number, clip in enumerate(clips):
        if clip["role"] == "other-word" and clip["signer"] in ("11", "13", "10"):
            write_pose(tmp_path / "taught" / clip["asl_lex_entry"].replace("/", " ") / f"{number}.pose", clip)
    cli("teach", tmp_path / "taught", "--dictionary", dictionary, "-o", tmp_path / "elements")
    tested = [clip for clip in clips if clip["role"] == "test-word" and clip["signer"] == "12"][:120]
    vocabulary = load_dictionary(dictionary).only(clip["asl_lex_entry"] for clip in tested)
    others = {c["asl_lex_entry"]: c for c in clips if c["signer"] != "12" and vocabulary.rows_of(c["asl_lex_entry"])}
    examples, elements = [(word, signing_of(clip)) for word, clip in others.items()], tmp_path / "elements"
    pseudo, learnt, shown = (
        np.mean([lexicon.lookup(signing_of(clip)).matches[0].word == clip["asl_lex_entry"] for clip in tested])
        for lexicon in (
            Lexicon(vocabulary),
            Lexicon(vocabulary, elements=elements),
            Lexicon(vocabulary, elements=elements, examples=examples),
        )
    )
    assert 0.15 < pseudo < learnt < shown


def test_a_pose_file_gives_what_its_landmarks_give(cli, clips, tmp_path):
    clip = next(clip for clip in clips if clip["word"] == "water")
    paths = [written(tmp_path / "bad.pose", "not a pose"), write_pose(tmp_path / "water.pose", clip)]
    done = cli("lookup", *paths, "--dictionary", "asl-starter", "--json", code=1)
    assert "bad.pose: not a .pose file" in done.stderr
    expected = Lexicon().lookup(signing_of(clip))
    assert json.loads(done.stdout)["seen"] == expected.seen
    assert [match["word"] for match in json.loads(done.stdout)["matches"]] == [match.word for match in expected.matches]


def word_clip(data, path):
    """A rendered V that falls, beside a real face."""
    face = PIL.Image.open(data / "backgrounds/1700.jpg").crop((15, 38, 60, 88))
    background = plain((640, 480))
    background[10:210, 230:410] = np.asarray(face.resize((180, 200)))
    rig, hand, camera = load_rig(smooth=True), vee(), Camera(np.array([0, 0, 12.0]), 650, 640, 480)
    heights = np.interp(np.arange(30), (8, 22), (-1.2, -3))
    frames = [
        (n / 25, fast.render(rig, Scene([hand.moved(np.array([-1.4, y, 0]))], camera, background)))
        for n, y in enumerate(heights)
    ]
    return write_video(path, frames)


def test_a_rendered_hand_beside_a_real_face(cli, data, tmp_path):
    dictionary, clip = written(tmp_path / "words.csv", ROWS), word_clip(data, tmp_path / "fall.mp4")
    lines = cli("lookup", clip, "--dictionary", dictionary).stdout.splitlines()
    assert [line.split() for line in lines[2:4]] == [
        ["seen", "v", "chest", "down"],
        ["1.", "fall", "0.0", "v", "chest", "down"],
    ]
    assert Lexicon(dictionary, shapes="wedges").lookup(clip).seen["shape"] == "v"


def test_a_clip_without_a_hand_or_a_face_says_so(data, tmp_path):
    handspell.spell("a", "asl", tmp_path / "faceless.mp4")
    write_video(tmp_path / "empty.mp4", [(time, 0 * image) for time, image in frames_of(tmp_path / "faceless.mp4")])
    for name, message in (("faceless.mp4", "no face"), ("empty.mp4", "no hand")):
        with pytest.raises(InputError, match=f"{name}: {message}"):
            handspell.read_signing(tmp_path / name)


@pytest.mark.parametrize("shapes", ["wedges", "template"])
def test_a_synthetic_depth_recording(tmp_path, shapes):
    rig, hand, camera = load_rig(smooth=True), vee(), Camera(np.array([0, 0, 12.0]), 365.5, 512, 424)
    rows = [
        "time,depth," + ",".join(f"{joint}_{axis}" for joint in ("head", "right_hand", "left_hand") for axis in "xyz")
    ]
    for number, x in enumerate(np.interp(np.arange(20), (5, 15), (-1, -3))):
        moved = hand.moved(np.array([x, 1.2, 0]))
        depth = Truth.of(rig, Scene([moved], camera, plain((512, 424))), moved.vertices(rig)[None]).depth()
        cv2.imwrite(f"{tmp_path}/{number}.png", depth)
        joint = PALM_METRES * (moved.joints[9] - camera.place) * (1, 1, -1)
        rows.append(f"{number / 20},{number}.png,0,0.17,1.3,{','.join(map(str, joint))},,,")
    written(tmp_path / "joints.csv", "\n".join(rows))
    found = Lexicon(written(tmp_path / "words.csv", ROWS), shapes=shapes).lookup(tmp_path)
    assert (found.matches[0].word, found.seen["shape"], found.seen["movement"]) == ("salute", "v", "right")


@pytest.mark.parametrize("movement", ["down", "curved", "circular repeated", "none"])
def test_movement_scores_are_hmmlearns(movement):
    features = movements.movement_features(np.random.default_rng(0).normal(size=(9, 3)).cumsum(axis=0))
    wanted = max(movements.fitted_model(*path).score(features) for path in movements.paths_of(movement)) / len(features)
    for _ in range(2):  # The second time, from the cache on disk.
        movements._models.cache_clear()
        assert movements.movement_score(movement, features) == pytest.approx(wanted)
