import json
import unicodedata

import numpy as np
import pytest
from helpers import COLUMNS, copy_photos

from handspell import InputError, load_dataset
from handspell.datasets import sightings, with_hands

POINTS = np.random.default_rng(0).uniform(0.1, 0.9, (21, 2)).round(4)
NUMBERS = ",".join(map(str, POINTS.ravel()))
HEADER = ",".join(COLUMNS)


def files(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")
    return folder


def listed(dataset):
    return [(sample.path.name, sample.label) for sample in dataset.samples]


def test_a_folder_for_each_label(tmp_path):
    decomposed = unicodedata.normalize("NFD", "が")
    dataset = load_dataset(files(tmp_path, {f"{decomposed}/1.jpg": "", "b/x/2.MOV": "", "empty/.DS_Store": ""}))
    assert listed(dataset) == [("2.MOV", "b"), ("1.jpg", "が")]
    assert dataset.problems == [f"{tmp_path / 'empty'}: this class is empty: it has no photos or videos"]


def test_train_and_test_folders_are_not_labels(tmp_path):
    assert listed(load_dataset(files(tmp_path, {"train/a/1.jpg": "", "test/b/2.jpg": ""}))) == [
        ("2.jpg", "b"),
        ("1.jpg", "a"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "file,label,signer\nsub/a.jpg,NA,ann\nb.jpg,あ,bob\n",
        "\ufeffFile;Label;Signer\r\nsub\\a.jpg;NA;Ann\r\n;;\r\nB.JPG;あ;Bob\r\n",
        'My signs, 2027\n\nSigner\tLabel\tFile Name\nann\t"NA"\t a.jpg \nbob\tあ\tC:\\photos\\b.jpg',
    ],
)
def test_labels_csv_as_people_save_it(tmp_path, text):
    dataset = load_dataset(files(tmp_path, {"labels.csv": text, "sub/a.jpg": "", "b.jpg": ""}))
    assert listed(dataset) == [("a.jpg", "NA"), ("b.jpg", "あ")]
    assert [sample.signer for sample in dataset.samples] == ["ann", "bob"]


def test_a_bad_row_is_named_with_its_line(tmp_path):
    dataset = load_dataset(files(tmp_path, {"labels.csv": "file,label\na.jpg,a\ngone.jpg,b\n", "a.jpg": ""}))
    assert dataset.problems == [f"{tmp_path / 'labels.csv'}, line 3: there is no file 'gone.jpg'"]


@pytest.mark.parametrize(
    "text",
    [
        f"clip,label,signer,time,{HEADER}\n1,7,ann,0,{NUMBERS}\n",
        f"7,{NUMBERS}\n",
        "7," + ",".join(f"{x},{y},0" for x, y in POINTS),
        f"Title\n{HEADER.upper()},Class\n{NUMBERS},7\n\n".replace(",", ";").replace(".", ","),
    ],
)
def test_landmark_tables_as_people_save_them(tmp_path, text):
    (sample,) = load_dataset(files(tmp_path, {"table.csv": text}) / "table.csv").samples
    assert sample.label == "7"
    assert np.array_equal(sample.sightings[0][1][0].points[:, :2], POINTS)


def test_a_bad_number_is_named_with_its_line(tmp_path):
    files(tmp_path, {"table.csv": f"label,{HEADER}\na,{NUMBERS}\nb,{NUMBERS[:-6]}oops\n"})
    with pytest.raises(InputError, match=r"line 3: '.*oops' is not a usable number"):
        load_dataset(tmp_path / "table.csv")


def test_a_missing_column_is_named(tmp_path):
    files(tmp_path, {"table.csv": f"label,{HEADER.replace('y7', 'other')}\na,{NUMBERS}\n"})
    with pytest.raises(InputError, match=r"no column y7$"):
        load_dataset(tmp_path / "table.csv")


def test_a_yolo_class_named_no_stays_text(tmp_path):
    contents = {"data.yaml": "names: [yes, no]", "images/a.jpg": "", "labels/a.txt": "1 0.5 0.5 0.2 0.4\n2 0 0 1 1"}
    dataset = load_dataset(files(tmp_path, contents))
    assert listed(dataset) == [("a.jpg", "no")]
    assert dataset.samples[0].box == pytest.approx((0.4, 0.3, 0.6, 0.7))
    assert "line 2: class 2" in dataset.problems[0]


def test_coco_boxes_become_corners(tmp_path):
    coco = {
        "images": [{"id": 5, "file_name": "a.jpg"}],
        "categories": [{"id": 1, "name": "wave"}],
        "annotations": [{"image_id": 5, "category_id": 1, "bbox": [10, 20, 30, 40]}],
    }
    (sample,) = load_dataset(files(tmp_path, {"annotations/train.json": json.dumps(coco), "train/a.jpg": ""})).samples
    assert (sample.label, sample.box) == ("wave", (10, 20, 40, 60))


@pytest.mark.parametrize(
    ("name", "photos"), [("gesture-boxes-voc", 272), ("asl-boxes-yolo", 720), ("egohands-coco", 300), ("hand-masks", 1)]
)
def test_real_datasets_open(data, name, photos):
    dataset = load_dataset(data / name)
    assert len({sample.path for sample in dataset.samples}) >= 0.98 * photos
    assert all(sample.box or sample.mask for sample in dataset.samples)
    assert not dataset.problems


def test_each_box_gets_its_own_hand(data):
    dataset = load_dataset(data / "gesture-boxes-voc")
    paths = [sample.path for sample in dataset.samples]
    dataset.samples[:] = [sample for sample in dataset.samples if paths.count(sample.path) > 1][:20]
    found = [sample for sample in with_hands(dataset).samples if sample.has_hand]
    assert len(found) >= 16
    for sample in found:
        (hand,) = sample.sightings[0][1]
        assert sample.box[0] < hand.points[:, 0].mean() < sample.box[2]


def test_landmarks_are_cached_by_content(data, tmp_path, monkeypatch):
    first = with_hands(load_dataset(copy_photos(data / "nus2", tmp_path / "one", "a", 2)))
    monkeypatch.setattr(sightings.Sight, "in_file", lambda *_: [(0.0, [])])
    copy_photos(data / "nus2", tmp_path / "two", "a", 2)
    with (tmp_path / "two/a/001.jpg").open("ab") as changed:
        changed.write(b"\0")
    second = with_hands(load_dataset(tmp_path / "two"))
    assert [sample.has_hand for sample in first.samples + second.samples] == [True, True, True, False]
