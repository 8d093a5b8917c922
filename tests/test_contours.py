import cv2
import numpy as np
import PIL.Image
import pytest
from helpers import write_video

import handspell
from handspell import InputError, Reader
from handspell.datasets import Dataset, with_hands
from handspell.evaluation.two_level import two_level
from handspell.hands.optics import Optics
from handspell.hands.sighting import Sight
from handspell.media.photos import read_photo
from handspell.methods.contour_dtw import Settings
from handspell.methods.contour_dtw.key_points import KeyPoints
from handspell.methods.contour_dtw.machines import ulda
from handspell.methods.contours.warping import dtw_distances
from handspell.methods.wedges import envelope_distances, merge


@pytest.fixture(scope="module")
def massey(data):
    samples = [sample for sample in handspell.load_dataset(data / "massey").samples if sample.label in "S1V35Y"]
    return with_hands(Dataset("massey", samples), optics=Optics("auto"))


def test_dtw_follows_its_definition():
    def by_definition(one, other):
        costs = np.full((len(one) + 1, len(other) + 1), np.inf)
        costs[0, 0] = 0
        for i, j in np.ndindex(len(one), len(other)):
            costs[i + 1, j + 1] = np.linalg.norm(one[i] - other[j]) + min(costs[i, j], costs[i, j + 1], costs[i + 1, j])
        return costs[-1, -1]

    rng = np.random.default_rng(0)
    sequences, references = rng.normal(size=(3, 7, 2)), rng.normal(size=(11, 9, 2))
    assert np.allclose(
        dtw_distances(sequences, references), [[by_definition(s, r) for r in references] for s in sequences]
    )


def test_ulda_gives_one_uncorrelated_feature_fewer_than_there_are_classes():
    rng, targets = np.random.default_rng(0), np.arange(200) % 4
    features = (rng.normal(size=(200, 9)) + rng.normal(size=(4, 9))[targets]) @ rng.normal(size=(9, 9))
    assert np.allclose(np.cov((features @ ulda(features, targets, 0)).T, ddof=0), np.eye(3))


def test_wedges_envelop_the_nearest_vectors():
    wedges = merge(np.array([[0.0, 1], [1, 0], [10, 10]]), 2)
    assert sorted(wedges.tolist()) == [[[0, 0], [1, 1]], [[10, 10], [10, 10]]]
    assert [envelope_distances(np.array(vector), wedges).min() for vector in ([0.5, 0.5], [4.0, -4])] == [0, 5]


@pytest.mark.parametrize(("label", "fingers"), [("S", 0), ("1", 1), ("V", 2), ("3", 3), ("5", 5)])
def test_real_hands_get_their_fingers_and_forty_points(massey, label, fingers):
    found = [KeyPoints.of(sample.sightings[0][1][0].cutout) for sample in massey.samples if sample.label == label]
    assert {len(each.chosen) for each in found} == {40}
    assert np.mean([len(each.fingers) == fingers for each in found]) >= 0.8


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        *(("contour-dtw", {"classifier": kind}) for kind in ("svm", "lda", "knn", "matching")),
        ("contour-dtw", {"mapping": False}),
        ("wedges", {}),
        ("template", {}),
    ],
)
def test_unseen_signers(massey, method, settings):
    assert handspell.evaluate(massey, method=method, settings=settings).accuracy >= 0.92


def test_the_two_level_protocol_gives_a_figure_for_each_reference_signer(massey):
    accuracies = two_level(massey, Settings(classifier="lda", directions=False))
    assert len(accuracies) == 5
    assert accuracies.min() > 0.75


def test_one_model_reads_every_kind_of_mask(massey, data, tmp_path):
    model = handspell.teach(massey, method="wedges").model
    image = read_photo(next(sample.path for sample in massey.samples if sample.label == "V")).image
    image = np.pad(image, ((40, 40), (40, 40), (0, 0)))
    hand = image.max(axis=2) > 28
    PIL.Image.fromarray(np.where(hand, 700, 2500).astype(np.uint16)).save(tmp_path / "depth.png")
    clip = write_video(tmp_path / "clip.mp4", [(n / 15, image) for n in range(15)])
    for source, segmenter in (
        (image, "skin"),
        (image, "landmarks"),
        (image, lambda picture: picture[..., 0] > 28),
        (np.uint8(255) * ~hand, None),
        (cv2.resize(image, None, fx=3, fy=3), None),
        (tmp_path / "depth.png", "depth"),
        (clip, None),
    ):
        assert Reader(model, segmenter=segmenter).read(source).text == "V", segmenter
    assert handspell.read(np.zeros((99, 99), np.uint8), model).signs == ()
    with pytest.raises(InputError, match="looks at pixels"):
        list(Reader(model).read(data / "jsl-stills.csv"))


def test_a_datasets_own_masks_are_used(tmp_path):
    handspell.synthesise("csl-numbers", tmp_path, 2)
    cv2.imwrite(
        f"{tmp_path}/masks/0000000.png", cv2.rectangle(np.zeros((128, 128), np.uint8), (10, 20), (49, 99), 255, -1)
    )
    sample = with_hands(handspell.load_dataset(tmp_path), optics=Optics("auto")).samples[0]
    assert sample.sightings[0][1][0].box == (10, 20, 50, 100)


def test_the_skin_segmenter_keeps_most_of_a_real_hand(massey):
    images = [read_photo(sample.path).image for sample in massey.samples[::20]]
    assert (
        np.median([(Sight(1, Optics("skin")).mask(image) > 0)[image.max(axis=2) > 28].mean() for image in images])
        > 0.75
    )


def test_the_picture_of_the_stages(cli, data, tmp_path):
    cli("stages", data / "hagrid-crops/peace/003.jpg", "-o", tmp_path / "stages.png")
    tiles = [tile for strip in np.vsplit(cv2.imread(f"{tmp_path}/stages.png"), 2) for tile in np.hsplit(strip, 5)]
    assert all(tile[30:-6, 6:-6].std() > 8 for tile in tiles)
    assert "no hand" in cli("stages", data / "backgrounds/0005.jpg", "-o", tmp_path / "none.png", code=1).stderr
