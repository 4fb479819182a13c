"""Where each notebook of the book is, and which ones each track of a class gets."""

from pathlib import Path

_FOLDERS = {
    "primers": ["qubits", "bert", "linear-programs", "primer-problems"],
    "learning": [
        "contextual-models",
        "hexagon",
        "inequality",
        "exact-test",
        "game",
        "bias",
        "quantum-classical",
        "rematch",
        "price",
        "laws",
        "learning-review",
        "learning-problems",
    ],
    "language": [
        "gluing",
        "fractions",
        "cbd",
        "noise",
        "nouns",
        "instances",
        "predictors",
        "controls",
        "joints",
        "language-review",
        "language-problems",
    ],
    "together": ["three-notions", "reproduction", "final-review", "final-problems"],
    "back": ["teaching", "glossary", "bibliography"],
}

#: Each notebook's path in the book, without its suffix, in reading order.
PAGES = {"index": "index"} | {
    name: f"{folder}/{name}" for folder, names in _FOLDERS.items() for name in names
}

#: The pages that are handed in. Only the instructor's copy has their solutions.
PROBLEM_SETS = [name for name in PAGES if name.endswith("-problems")]

TRACKS = {
    "all": [name for name in PAGES if name not in _FOLDERS["back"]],
    "short": ["index", "qubits", "bert", "contextual-models", "hexagon", "inequality", "nouns"],
    "learning": ["index", "qubits", "linear-programs", "primer-problems", *_FOLDERS["learning"]],
    "language": ["index", *_FOLDERS["primers"], *_FOLDERS["language"]],
}


def book_folder() -> Path:
    """The notebooks inside an installed package, or else those of the checkout."""
    package = Path(__file__).parents[1]
    installed = package / "notebooks"
    return installed if installed.is_dir() else package.parents[1] / "book"
