"""A spreadsheet of word sets: two nouns and three adjectives on each row."""

import re
import warnings
from pathlib import Path

from contextbook.errors import InputError, InputNotice
from contextbook.files import parse_sheet, read_text

MAX_SETS = 10_000
_COLUMNS = ("n1", "n2", "a1", "a2", "a3")
_SPELLINGS = {
    "noun|o": "n",
    "adjective|adj|modifier|x": "a",
    "first": "1",
    "second": "2",
    "third": "3",
}


def _short(name: str) -> str:
    """Noun 1, first_noun and O1 all become n1."""
    words = re.findall(r"[^\W\d_]+|\d", name.casefold())
    for spellings, short in _SPELLINGS.items():
        words = [short if word in spellings.split("|") else word for word in words]
    return "".join(sorted(words, key=str.isdigit))


def read_sets(path: str | Path) -> list[tuple[int, list[str]]]:
    """Each row's line number and five words."""
    sheet = parse_sheet(read_text(path))
    names = [_short(name) for name in sheet.header]
    if all(names.count(column) == 1 for column in _COLUMNS):
        rows = [(line, [cells[names.index(c)] for c in _COLUMNS]) for line, cells in sheet.rows]
    elif len(names) == 5 and not {*_COLUMNS, "n", "a"} & set(names):
        skipped = f" Skipped above it: {' / '.join(sheet.titles)}" if sheet.titles else ""
        message = f"There is no header, so line {sheet.header_line} was read as words.{skipped}"
        warnings.warn(message, InputNotice, 2)
        rows = [(sheet.header_line, sheet.header), *sheet.rows]
    else:
        raise InputError(
            f"{path} needs the columns noun1, noun2, adjective1, adjective2, adjective3."
        )
    if not 1 <= len(rows) <= MAX_SETS:
        raise InputError(f"{path} must hold from 1 to {MAX_SETS:,} sets, and has {len(rows):,}.")
    return rows
