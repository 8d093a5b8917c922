import json
import socket
from contextlib import ExitStack

import cv2
import httpx
import numpy as np
import pytest
from helpers import bundled, frames_of
from studio_helpers import running_studio
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import handspell
from handspell.hands.finder import shared_finder
from handspell.media.photos import read_photo
from handspell.studio.hints import Coach
from handspell.studio.posing import table_of


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("studio")


@pytest.fixture(scope="module")
def studio(folder):
    with running_studio(folder) as url, client(url) as api:
        yield api


def client(url):
    return httpx.Client(base_url=url.partition("?")[0], timeout=120, trust_env=False)


def live(api, query="model=asl", **options):
    return connect(f"ws://127.0.0.1:{api.base_url.port}/api/live?{query}", proxy=None, **options)


def jpeg(image):
    return cv2.imencode(".jpg", image[..., ::-1])[1].tobytes()


def play(link, frames, start=0.0):
    replies = []
    for time, image in frames:
        link.send(json.dumps({"time": start + time}))
        link.send(jpeg(image))
        replies.append(json.loads(link.recv()))
    return replies


def held(photo):
    return [(n / 10, read_photo(photo).image) for n in range(21)]


def hand_in(photo):
    return shared_finder(1).find(read_photo(photo).image)[0]


def test_frames_become_text_and_can_be_cleared(studio, data):
    frames = frames_of(data / "jsl-spelling/masuku.mp4")[::2]
    with live(studio, "model=jsl") as link:
        replies = play(link, frames)
        link.send('{"clear": true}')
        assert play(link, frames[:1], 100)[0]["text"] == ""
    assert replies[-1]["text"] == "ますく"
    assert [reply["frame"] for reply in replies] == list(range(len(frames)))
    assert {"ま", "す", "く"} <= {
        hand["candidates"][0]["label"] for r in replies for hand in r["hands"] if hand["candidates"]
    }


def test_frames_that_come_too_fast_are_dropped_and_the_newest_is_answered(studio):
    frame = jpeg(np.zeros((2000, 2000, 3), np.uint8))
    with live(studio) as link:
        for _ in range(200):
            link.send(frame)
        answered = [json.loads(link.recv())["frame"]]
        while answered[-1] != 199:
            answered.append(json.loads(link.recv(10))["frame"])
    assert len(answered) < 150


def test_bad_messages_and_dropped_sockets_harm_nobody_else(studio, data):
    with live(studio, "model=gestures") as good, live(studio) as bad, live(studio) as greedy, live(studio) as gone:
        for message in (
            b"",
            b"\xff\xd8\xff garbage",
            "{",
            '{"time": "x"}',
            '{"practise": "?"}',
            jpeg(np.zeros((4000, 4000, 3), np.uint8)),
        ):
            bad.send(message)
            assert "error" in json.loads(bad.recv())
        with pytest.raises(ConnectionClosed):  # noqa: PT012 (either call may be the one that notices)
            greedy.send(bytes(9_000_000))
            greedy.recv()
        gone.send(jpeg(np.zeros((480, 640, 3), np.uint8)))
        gone.socket.shutdown(socket.SHUT_RDWR)
        assert play(good, held(data / "hagrid-crops/ok/000.jpg"))[-1]["text"] == "ok"
        assert play(bad, held(data / "massey/V/hand1_v_bot_seg_1_cropped.jpg"), 1000)[-1]["text"] == "V"


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://example.com"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Host": "example.com"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_pages_cannot_call_it(studio, headers):
    assert studio.get("/api/models", headers={"Origin": str(studio.base_url).rstrip("/")}).status_code == 200
    assert studio.get("/api/models", headers=headers).status_code == 403
    assert studio.post("/api/sets", json={"name": "x"}, headers=headers).status_code == 403
    if "Host" not in headers:
        with pytest.raises(InvalidStatus, match="403"):
            live(studio, additional_headers=headers)


def test_beyond_loopback_a_token_is_needed(tmp_path):
    with running_studio(tmp_path, "--host", "0.0.0.0", HANDSPELL_TOKEN="") as url, client(url) as api:
        token = url.partition("token=")[2]
        assert [api.get(path).status_code for path in ("/", "/api/models", "/api/models?token=wrong")] == [401] * 3
        with pytest.raises(InvalidStatus):
            live(api)
        with live(api, f"token={token}") as link:
            assert play(link, [(0, np.zeros((8, 8, 3), np.uint8))])[0]["hands"] == []
        assert api.get("/api/models", headers={"Authorization": f"Bearer {token}"}).status_code == 200
        assert api.get(url, follow_redirects=True).url.query == b""
        assert api.get("/api/models").status_code == 200


def test_uploads(studio, data):
    clip = (data / "asl-spelling/BE.mp4").read_bytes()
    reading = studio.post("/api/read", params={"name": "../C:\\x\\be.MP4"}, content=clip).json()
    assert (reading["source"], reading["text"], reading["files"]["srt"].splitlines()[2]) == ("be.MP4", "BE", "BE")
    refused = studio.post("/api/read?name=a.mp4", content=b"nothing")
    assert (refused.status_code, refused.json()["error"][:7]) == (400, "a.mp4: ")
    assert studio.post("/api/read?name=a.mp4&model=/etc/passwd", content=clip).status_code == 404
    assert studio.post("/api/pose", content=bytes(200_000)).status_code == 413
    assert (
        studio.post(
            "/api/pose", content=iter([bytes(200_000)]), headers={"Content-Type": "application/json"}
        ).status_code
        == 413
    )


def test_takes_survive_a_crash_and_labels_never_become_paths(tmp_path, data):
    labels = {"../../<b>=up": "like", "=да": "peace"}
    with ExitStack() as sockets, running_studio(tmp_path) as url, client(url) as api:
        link = sockets.enter_context(live(api))
        play(link, held(data / "hagrid-crops/ok/000.jpg"))
        assert not list(tmp_path.iterdir())  # Frames are stored only while teaching.
        id = api.post("/api/sets", json={"name": "../mine"}).json()["id"]
        takes = [
            (label, data / f"hagrid-crops/{gesture}/00{n}.jpg") for label, gesture in labels.items() for n in range(3)
        ]
        for number, (label, photo) in enumerate([*takes, ("nothing", data / "backgrounds/0000.jpg")], start=1):
            link.send(json.dumps({"record": {"set": id, "label": label, "seconds": 2}}))
            assert bool(play(link, held(photo), 10 * number)[-1]["take"]) == (label != "nothing")
        link.send(json.dumps({"record": {"set": id, "label": "unfinished", "seconds": 5}}))
        play(link, held(data / "hagrid-crops/ok/000.jpg"), 100)
    assert {sample.label for sample in handspell.load_dataset(tmp_path / id).samples} == set(labels)
    assert {path.name for path in tmp_path.rglob("*") if path.is_dir()} == {id, "takes"}
    with running_studio(tmp_path) as url, client(url) as api:
        assert api.post(f"/api/sets/{id}/train").json()["labels"] == list(labels)
        with live(api, f"model={id}") as link:
            assert play(link, held(data / "hagrid-crops/peace/010.jpg"))[-1]["text"] == "=да"
        api.delete(f"/api/sets/{id}/takes/{api.get(f'/api/sets/{id}').json()['takes'][0]['name']}")
        assert len(api.get(f"/api/sets/{id}").json()["takes"]) == len(list(tmp_path.glob("*/takes/[!.]*"))) == 5


def test_poses_fitted_to_real_hands_teach_and_render(studio, folder, data, tmp_path):
    id = studio.post("/api/sets", json={"name": "fitted"}).json()["id"]
    labels = ["ok", "peace", "like", "rock"]
    for label in labels:
        table = table_of(hand_in(data / f"hagrid-crops/{label}/000.jpg"))
        assert studio.put(f"/api/sets/{id}/signs", params={"label": label}, json=table).status_code == 204
    assert "'owt' is not known" in studio.put(f"/api/sets/{id}/signs?label=x", json={"thumb": "owt"}).json()["error"]
    model = handspell.teach(folder / id / "signs.toml").model
    assert handspell.evaluate(data / "hagrid-crops", model=model, labels=labels).accuracy > 0.85
    handspell.synthesise(folder / id / "signs.toml", tmp_path, 20)
    assert handspell.evaluate(tmp_path, model="gestures").accuracy >= 0.8


def test_sliders_start_from_the_pose_that_the_words_gave(studio):
    table = {"index": "hooked", "thumb": "touching middle", "palm": "left-in", "points": "down"}
    angles = studio.post("/api/pose", json=table).json()["angles"]
    assert studio.post("/api/pose", json=table | angles).json()["angles"] == angles


@pytest.mark.parametrize(
    ("shown", "wanted", "hint"),
    [
        ("V", "W", "Straighten the ring finger"),
        ("W", "V", "Close the ring finger"),
        ("U", "V", "Spread the fingers"),
        ("V", "U", "Bring the fingers together"),
        ("I", "Y", "Stretch the thumb out"),
        ("I", "J", "Now make the movement: down, left"),
        ("B", "B", "Nearly: hold it still and clear"),
    ],
)
def test_hints_on_real_hands(data, shown, wanted, hint):
    coach = Coach(bundled("asl").signs[wanted])
    hints = [coach.hint(hand_in(photo)) for photo in sorted((data / "massey" / shown).iterdir())[::5]]
    assert hints.count(hint) >= 0.6 * len(hints), hints


def test_a_palm_that_faces_the_wrong_way_is_hinted(data):
    hand = hand_in(data / "jsl-photos/yu.jpg")
    assert Coach(bundled("jsl").signs["わ"]).hint(hand) == "Turn the palm out, away from you"
