"""The manual's examples are run, and its links are followed."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import bundled, copy_photos, perform, write_table
from studio_helpers import running_studio
from test_words import clips, word_clip, write_pose  # noqa: F401 (clips is a fixture)

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# A page may use a file that an earlier one made.
ORDER = ["notation", "guides", "teaching", "networks"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for file, _, anchor in (
        each.partition("#") for each in re.findall(r"\]\((?!https:)(.*?)\)", page.read_text("utf-8"))
    ):
        target = page.parent / file if file else page
        assert target.is_file()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def furnish(folder, data, clips):  # noqa: F811
    """The files that the pages speak of."""
    for name in ("my-photos", "on-black", "silhouettes"):
        copy_photos(data / "massey", folder / name, "BLV", 4)
    rows = ["file,label,signer"]
    for photo in (photo for label in "BLV" for photo in sorted((data / "massey" / label).iterdir())[:52:5]):
        (folder / "study").mkdir(exist_ok=True)
        rows.append(f"{Path(shutil.copy(photo, folder / 'study')).name},{photo.parent.name},{photo.name[:5]}")
    (folder / "study/labels.csv").write_text("\n".join(rows))
    for name in ("photo.jpg", "frame.jpg"):
        shutil.copy(data / "hagrid-crops/ok/000.jpg", folder / name)
    word_clip(data, folder / "clip.mp4")
    write_table(folder / "table.csv", [("one", "A", "", perform(bundled("asl"), "A"))])
    shutil.copy(data / "asl-words/dictionary.csv", folder / "asl-lex.csv")
    for clip in clips[:150:5]:
        write_pose(folder / "recordings" / f"{clip['asl_lex_entry']}.pose", clip)
    write_pose(folder / "examples" / f"{clips[0]['asl_lex_entry']}.pose", clips[0])


def test_examples_run(data, clips, tmp_path):  # noqa: F811
    furnish(tmp_path, data, clips)
    pages = sorted(PAGES, key=lambda page: ORDER.index(page.stem) if page.stem in ORDER else len(ORDER))
    with running_studio(tmp_path / "sets") as url:
        command = [sys.executable, Path(__file__).with_name("run_examples.py"), url, *pages]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout[-1500:] + done.stderr[-3000:]
    assert "\nВІЇ\n" in done.stdout
    assert "do something for ok" in done.stdout
    assert done.stdout.count("\n>>> ") > 50
