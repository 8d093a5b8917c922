"""The 3D hand. All of this is synthetic, except where a real dataset is named."""

import json
import os
import re
import subprocess

import cv2
import numpy as np
import PIL.Image
import pytest
from helpers import bundled
from scipy.spatial.transform import Rotation

import handspell
from handspell import HandspellError, InputError
from handspell.mesh.contacts import overlap, untangle
from handspell.mesh.figure import PALM_METRES, Figure, pose_hands
from handspell.mesh.rig import load_rig
from handspell.notation import parse_description
from handspell.notation.splitting import split_text
from handspell.rendering.staging import key_hands
from handspell.synth.postures import sample_poses
from handspell.synth.skeleton import Skeleton

needs_blender = pytest.mark.skipif("HANDSPELL_BLENDER" not in os.environ, reason="needs HANDSPELL_BLENDER")


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def decoded(segmentation):
    counts = segmentation["counts"]
    return np.repeat(np.arange(len(counts)) % 2, counts).reshape(segmentation["size"], order="F").astype(bool)


@pytest.mark.parametrize(
    ("alphabet", "text", "words"),
    [
        ("asl", " Hi  there ", ["H I", "T H E R E"]),
        ("jsl", "パン ｶﾞｯﾂ か\u3099", ["ぱ ん", "が っ つ", "が"]),
        ("ukrainian", "їжак", ["Ї Ж А К"]),
        ("csl", "zhang", ["ZH A NG"]),
        ("csl-numbers", "10 1", ["10 1"]),
        ("gestures", "Peace OK", ["peace ok"]),
    ],
)
def test_text_is_split_into_signs(alphabet, text, words):
    assert [" ".join(word) for word in split_text(text, bundled(alphabet))] == words


def test_a_character_outside_the_alphabet_is_named_before_rendering(tmp_path):
    with pytest.raises(InputError, match=r"no sign for '漢', '!'"):
        handspell.spell("か漢!", "jsl", tmp_path / "out.mp4")
    assert not list(tmp_path.iterdir())


def test_fingers_keep_out_of_one_another_and_the_palm():
    rng, radii = np.random.default_rng(0), load_rig(smooth=False).radii[0]
    angles = np.concatenate(
        [sample_poses(forms[0].start, 20, rng, 0.6).angles for forms in bundled("asl").signs.values()]
    )
    before, after = (
        overlap(each, Skeleton.average(), radii) for each in (angles, untangle(angles, Skeleton.average(), radii))
    )
    assert np.mean(before > 0.04) > 0.3
    assert np.mean(after > 0.04) < 0.01


@pytest.mark.parametrize("seed", range(4))
def test_the_mesh_follows_the_skeleton_on_either_hand(seed):
    rng, rig = np.random.default_rng(seed), load_rig(smooth=False)
    figure, poses = Figure.random(rng), sample_poses(bundled("asl").signs["AFKY"[seed]][0].start, 1, rng)
    (one,), (other,) = (pose_hands(rig, [each], poses) for each in (figure, figure.other_hand()))
    assert np.allclose(one.vertices(rig) * (-1, 1, 1), other.vertices(rig), atol=1e-4)
    tips = np.linalg.norm(one.vertices(rig)[:, None] - one.joints[4::4], axis=2).min(axis=0)
    assert tips.max() < 0.08


@pytest.mark.parametrize(
    ("alphabet", "text", "name", "options"),
    [
        ("asl", "JAZZ BOY", "out.mp4", []),
        ("jsl", "がっこう", "out.gif", ["--left", "--tone", "1"]),
        ("ukrainian", "ЩУКА", "out.webm", ["--speed", "1.5", "--tone", "0"]),
    ],
)
def test_what_is_spelled_reads_back(cli, tmp_path, alphabet, text, name, options):
    cli("spell", text.lower(), "-m", alphabet, "-o", tmp_path / name, *options)
    assert handspell.read(tmp_path / name, alphabet).text == text


def test_each_tile_of_a_chart_shows_its_sign(tmp_path):
    handspell.spell(None, "csl-numbers", tmp_path / "chart.png")
    chart = np.asarray(PIL.Image.open(tmp_path / "chart.png"))
    tiles = [tile for strip in np.vsplit(chart, 2) for tile in np.hsplit(strip, 5)]
    assert [handspell.read(tile, "csl-numbers").text for tile in tiles] == [str(n) for n in range(1, 11)]


def test_the_demo(cli, tmp_path):
    assert cli("demo", "--overlay", tmp_path / "demo.gif").stdout == "HELLO WORLD\n"
    assert PIL.Image.open(tmp_path / "demo.gif").n_frames > 100


def test_masks_boxes_depth_and_landmarks_agree(tmp_path):
    handspell.synthesise("gestures", tmp_path, 13, hands=2, depth=True)
    coco = json.loads((tmp_path / "annotations.json").read_text())
    assert len(coco["annotations"]) == len(handspell.load_dataset(tmp_path).samples) == 26
    for hand in coco["annotations"]:
        name = coco["images"][hand["image_id"] - 1]["file_name"][6:-4]
        skin, depth = (cv2.imread(f"{tmp_path}/{kind}{name}.png", cv2.IMREAD_UNCHANGED) for kind in ("masks", "depth"))
        mask, (x, y, seen) = decoded(hand["segmentation"]), np.reshape(hand["keypoints"], (21, 3)).T.astype(int)
        rows, columns = np.nonzero(mask)
        assert hand["bbox"] == [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]
        assert skin[mask].all()
        assert 300 < depth[mask].min() <= depth[mask].max() < 1600
        assert (skin[y, x] | (depth[y, x] > 0))[seen > 0].all()
        assert mask[y[seen == 2], x[seen == 2]].mean() > 0.8


def test_a_model_taught_from_renders_reads_real_photos(data, tmp_path):
    handspell.synthesise("gestures", tmp_path, 520)
    model = handspell.teach(tmp_path).model
    assert handspell.evaluate(data / "hagrid-crops", model=model, labels=["ok", "peace", "like"]).accuracy > 0.9


def test_an_interrupted_run_resumes_to_the_same_files(tmp_path):
    def interrupt(share):
        if share > 0.4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        handspell.synthesise("asl-digits", tmp_path / "resumed", 30, progress=interrupt)
    early = (tmp_path / "resumed/images/0000000.jpg").stat().st_ino
    for name, seed in (("resumed", 0), ("whole", 0), ("other", 1)):
        handspell.synthesise("asl-digits", tmp_path / name, 30, seed=seed)
    assert (tmp_path / "resumed/images/0000000.jpg").stat().st_ino == early
    assert contents(tmp_path / "resumed") == contents(tmp_path / "whole")
    assert contents(tmp_path / "other")["images/0000000.jpg"] != contents(tmp_path / "whole")["images/0000000.jpg"]


def test_several_processes_draw_what_one_would(tmp_path):
    for count in (20, 700):
        handspell.synthesise("asl-digits", tmp_path / str(count), count)
    assert contents(tmp_path / "20/images").items() < contents(tmp_path / "700/images").items()


def test_nothing_is_overwritten_unasked(tmp_path):
    (tmp_path / "labels.csv").write_text("mine")
    with pytest.raises(HandspellError, match="did not make"):
        handspell.synthesise("asl", tmp_path, 2, overwrite=True)
    handspell.synthesise("asl", tmp_path / "made", 4)
    (tmp_path / "made/images/mine.jpg").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(HandspellError, match="another dataset"):
        handspell.synthesise("asl", tmp_path / "made", 2)
    assert contents(tmp_path) == before
    handspell.synthesise("asl", tmp_path / "made", 2, overwrite=True)
    assert sorted(contents(tmp_path / "made/images")) == ["0000000.jpg", "0000001.jpg", "mine.jpg"]


def test_a_realisation_goes_from_its_start_pose_to_its_end_pose(tmp_path):
    handspell.synthesise(parse_description('[signs."=K"]\nindex = "straight"'), tmp_path, 12, steps=6)
    samples = handspell.load_dataset(tmp_path).samples
    assert [(s.label, s.signer) for s in samples] == [("=K", "synthetic-0")] * 6 + [("=K", "synthetic-1")] * 6
    assert ",'=K," in (tmp_path / "labels.csv").read_text()
    points = np.array(
        [hand["keypoints"] for hand in json.loads((tmp_path / "annotations.json").read_text())["annotations"]]
    )
    assert (np.diff(np.linalg.norm(points[:6] - points[0], axis=1)) > 0).all()


def test_clips_show_movement_and_both_hands(tmp_path):
    signs = '[signs.stop]\nfingers = "straight"\nother_hand = "same"\n[signs.no]\nindex = "straight"\nmovement = "wave"'
    handspell.synthesise(parse_description(signs), tmp_path, 6, clips=True, size=256)
    model = handspell.teach(tmp_path).model
    assert [(sign.label, sign.movement is not None) for sign in model.manifest.signs] == [("stop", False), ("no", True)]
    frames = [hand["image_id"] for hand in json.loads((tmp_path / "annotations.json").read_text())["annotations"]]
    assert len(frames) > len(set(frames))


def test_md5_files_skin_to_the_posed_mesh(tmp_path):
    """Read as the format's description has it: a joint's w is negative, and an animation's are relative."""

    def rows(text, pattern):
        return [[float(n) for n in re.findall(r"-?[\d.]+", line)] for line in re.findall(pattern, text)]

    handspell.spell("k", "asl", tmp_path / "k.md5mesh")
    mesh, animation = ((tmp_path / f"k.{suffix}").read_text() for suffix in ("md5mesh", "md5anim"))
    joints = []
    frame = rows(animation.split("frame 0 {")[1], r"\t(.*)")
    for (parent,), (*place, x, y, z) in zip(rows(mesh, r'" (-?\d+) \('), frame, strict=True):
        turn = Rotation.from_quat([x, y, z, -np.sqrt(max(1 - x * x - y * y - z * z, 0))])
        above, origin = joints[int(parent)] if parent >= 0 else (Rotation.identity(), 0)
        joints.append((above * turn, above.apply(place) + origin))
    pulls = [w * (joints[int(j)][0].apply(p) + joints[int(j)][1]) for _, j, w, *p in rows(mesh, r"\tweight (.*)")]
    skinned = np.array([sum(pulls[int(first) : int(first + n)]) for *_, first, n in rows(mesh, r"\tvert (.*)")])
    rig = load_rig(smooth=True)
    posed = key_hands(rig, bundled("asl").signs["K"][0], Figure())[0].vertices(rig)[:, [0, 2, 1]] * (1, -1, 1)
    assert np.linalg.norm(skinned[::50, None] - PALM_METRES * posed, axis=2).min(axis=1).max() < 1e-4


@needs_blender
@pytest.mark.parametrize(("text", "name", "actions"), [("k", "k.gltf", 0), ("kz", "kz.glb", 1)])
def test_blender_opens_the_gltf_in_the_right_pose(tmp_path, text, name, actions):
    handspell.spell(text, "asl", tmp_path / name)
    program = f"""
import bpy, numpy
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath={name!r})
bpy.context.scene.frame_set(20)
mesh = bpy.data.objects["hand"].evaluated_get(bpy.context.evaluated_depsgraph_get())
numpy.savez("out.npz", points=[mesh.matrix_world @ v.co for v in mesh.data.vertices], actions=len(bpy.data.actions))
"""
    subprocess.run([os.environ["HANDSPELL_BLENDER"], "-c", program], cwd=tmp_path, check=True)
    rig, opened = load_rig(smooth=True), np.load(tmp_path / "out.npz")
    posed = key_hands(rig, bundled("asl").signs["K"][0], Figure())[0].vertices(rig)[:, [0, 2, 1]] * (1, -1, 1)
    assert opened["actions"] == actions
    assert np.linalg.norm(opened["points"][::50, None] - PALM_METRES * posed, axis=2).min(axis=1).max() < 1e-3


@needs_blender
def test_cycles_draws_the_hand_where_the_annotations_say(tmp_path):
    for name, back in (("plain", False), ("lit", True)):
        handspell.synthesise("gestures", tmp_path / name, 2, renderer="cycles", back_light=back)
    plain, lit = (cv2.imread(f"{tmp_path}/{name}/images/0000000.jpg").astype(int) for name in ("plain", "lit"))
    assert (lit - plain)[cv2.imread(f"{tmp_path}/lit/masks/0000000.png") > 0].mean() > 0.5
    hands = json.loads((tmp_path / "plain/annotations.json").read_text())["annotations"]
    for hand, reading in zip(hands, handspell.Reader("gestures").read_all(tmp_path / "plain/images"), strict=True):
        points = np.reshape(hand["keypoints"], (21, 3))[:, :2]
        assert reading.signs[0].box == pytest.approx((*points.min(axis=0), *points.max(axis=0)), abs=20)


def test_without_blender_the_message_says_how_to_get_it(cli, tmp_path):
    done = cli(
        "synth",
        "gestures",
        "-o",
        tmp_path / "out",
        "--count",
        1,
        "--renderer",
        "cycles",
        code=1,
        HANDSPELL_BLENDER="",
        PATH="",
    )
    assert "blender.org" in done.stderr
    assert not (tmp_path / "out").exists()
