"""Adjective-noun counts, and the CSV file that holds them."""

import hashlib
import json
import os
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from contextbook.errors import InputError
from contextbook.files import (
    COMPRESSORS,
    parse_count,
    parse_sheet,
    read_text,
    reading,
    write_atomically,
)

FORMAT = 1
SHIPPED = Path(__file__).with_name("simplewiki-20211201.csv.xz")
_MARK = "# contextbook counts format"
_COLUMNS = ("adjective", "noun", "count")


@dataclass(frozen=True)
class Counts:
    """How often each (adjective, noun) phrase occurs, and where the numbers came from."""

    phrases: Counter[tuple[str, str]] = field(repr=False)
    provenance: dict[str, Any] = field(default_factory=dict)

    def rows(self) -> str:
        return "".join(f"{a},{n},{count}\n" for (a, n), count in sorted(self.phrases.items()))

    def digest(self) -> str:
        return hashlib.sha256(self.rows().encode()).hexdigest()


def check_destination(path: Path) -> None:
    """Refuse, before hours of tagging, a place where counts cannot or must not go."""
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot write {path}: its folder is missing or read-only.")
    if path.exists():
        with reading(path) as stream:
            if stream.read(len(_MARK)) not in (b"", _MARK.encode()):
                raise InputError(f"{path} exists and is not a counts file. Choose another name.")


def write_counts(counts: Counts, path: str | Path) -> None:
    path = Path(path)
    notes = [f"{_MARK} {FORMAT}"]
    # Commas are escaped so that a spreadsheet sees each note as one cell of text.
    notes += [
        f"# {key}: " + re.sub("[,;|]", lambda m: f"\\u{ord(m[0]):04x}", json.dumps(value))
        for key, value in counts.provenance.items()
    ]
    data = ("\n".join([*notes, ",".join(_COLUMNS), ""]) + counts.rows()).encode()
    compressor = COMPRESSORS.get(path.suffix.lower())
    write_atomically(path, compressor.compress(data) if compressor else data)


def read_counts(path: str | Path | None = None) -> Counts:
    """Read a counts file; by default, the one made from Simple English Wikipedia.

    >>> read_counts().phrases["red", "apple"] > 0
    True
    """
    path = path or SHIPPED
    sheet = parse_sheet(read_text(path))
    provenance = {}
    for title in sheet.titles:
        version = re.match(_MARK + r" (\d+)", title)
        if version and int(version[1]) > FORMAT:
            raise InputError(f"{path} has format {version[1]}. Upgrade contextbook to read it.")
        if note := re.match(r'# (\w+): (\d+|"(?:[^"\\]|\\["\\nt]|\\u[0-9a-f]{4})*")', title):
            provenance[note[1]] = json.loads(note[2], strict=False)
    columns = [i for name in _COLUMNS if (i := sheet.column(name, name + "s")) is not None]
    if len(columns) < 3:
        raise InputError(f"{path} needs the columns adjective, noun and count.")
    phrases: Counter[tuple[str, str]] = Counter()
    for line, cells in sheet.rows:
        adjective, noun, count = (cells[i] for i in columns)
        if not adjective or not noun:
            raise InputError(f"{path}, line {line} lacks its adjective or its noun.")
        phrases[adjective, noun] += (
            int(count) if count.isdecimal() else parse_count(count, f"The count on line {line}")
        )
    return Counts(+phrases, provenance)
