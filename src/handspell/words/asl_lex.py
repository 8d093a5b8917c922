"""ASL-LEX 2.0's table (Sehyr et al. 2021) as rows of our notation. Its other phonology becomes further elements."""

from collections.abc import Iterator
from pathlib import Path

from handspell.core import DescriptionError
from handspell.media.delimited import read_rows
from handspell.notation.values import not_one_of

_PLACES = {"Neutral": "neutral", "Head": "face", "Hand": "other hand", "Body": "chest", "Arm": "other arm", "Other": ""}
_FINER_PLACES = {
    **{name: name.lower() for name in ("Forehead", "Eye", "Mouth", "Chin", "Neck", "Shoulder", "Waist")},
    **{"HeadTop": "above head", "CheekNose": "cheek", "UpperLip": "mouth", "UnderChin": "chin", "Hips": "waist"},
    **{"TorsoMid": "stomach", "TorsoBottom": "waist"},
}
_MOVEMENTS = {name: name.lower() for name in ("Straight", "Curved", "Circular", "None")}
_MOVEMENTS |= {"BackAndForth": "back and forth", "Z-shaped": "zigzag", "X-shaped": "cross", "Other": ""}
_OTHER_SHAPES = {"B": "open_b", "Lax": "", "DominanceViolation": "", "SymmetryViolation": ""}
_FURTHER = (
    *("Compound", "SelectedFingers", "Flexion", "FlexionChange", "Spread", "SpreadChange", "ThumbPosition"),
    *("ThumbContact", "SignType", "RepeatedMovement", "MajorLocation", "MinorLocation", "SecondMinorLocation"),
    *("Contact", "UlnarRotation"),
)


def is_it(path: Path) -> bool:
    """Whether a CSV file is ASL-LEX's."""
    with path.open("rb") as file:
        return b"Handshape.2.0" in file.readline(100_000)


def rows(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Each entry's line and elements."""
    lines = read_rows(path, errors="replace")  # Columns that are not used here may hold text that is not UTF-8.
    header = [name.removesuffix(".2.0") for name in next(lines)[1]]
    for line, row in lines:
        cells = dict.fromkeys(header, "") | dict(zip(header, row, strict=False))
        known = {name: value for name, value in cells.items() if value != "NA"}
        for name, allowed in (("MajorLocation", _PLACES), ("Movement", _MOVEMENTS)):
            if known.get(name) and known[name] not in allowed:
                raise DescriptionError(f"{path}, line {line}: {name}: {not_one_of(known[name], allowed)}")
        movement, other = _MOVEMENTS.get(known.get("Movement", ""), ""), known.get("NonDominantHandshape", "")
        repeated = movement not in ("", "none") and known.get("RepeatedMovement") == "1"
        elements = {
            "word": cells.get("EntryID", ""),
            "shape": known.get("Handshape", ""),
            "place": _FINER_PLACES.get(known.get("MinorLocation", ""))
            or _PLACES.get(known.get("MajorLocation", ""), ""),
            "movement": movement + " repeated" * repeated,
            "hands": known.get("SignType", "") and ("1" if known["SignType"] == "OneHanded" else "2"),
            "other shape": _OTHER_SHAPES.get(other, other),
            "end shape": known.get("HandshapeM2", ""),
            "path": cells.get("Movement", ""),
        }
        yield f"line {line}", elements | {name: cells.get(name, "") for name in _FURTHER}
