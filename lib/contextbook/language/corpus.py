"""Stream the documents of a corpus: plain text, JSON Lines or Parquet."""

import hashlib
import html
import io
import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from contextbook.errors import InputError
from contextbook.files import COMPRESSORS, reading

SNAPSHOTS = {
    "simplewiki-20220301": (
        "legacy-datasets/wikipedia",
        "data/20220301.simple/train-00000-of-00001.parquet",
    )
}
MAX_LINE = 10_000_000
_PIECE = 200_000  # characters of plain text to gather when no empty line comes


def corpus_files(sources: Sequence[str | Path]) -> list[Path]:
    """The files behind some paths, folders or snapshot names, each once."""
    files: list[Path] = []
    for source in sources:
        path = Path(source)
        if path.is_dir():
            inside = sorted(p.relative_to(path) for p in path.rglob("*") if p.is_file())
            files += [path / p for p in inside if not any(n.startswith(".") for n in p.parts)]
        elif path.exists():
            files.append(path)
        elif source in SNAPSHOTS:
            files.append(_download(str(source)))
        else:
            names = ", ".join(SNAPSHOTS)
            raise InputError(f"{source} is not a file, a folder or a snapshot ({names}).")
    return list({file.resolve(): file for file in files}.values())


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(*SNAPSHOTS[name], repo_type="dataset"))
    except Exception as error:  # the hub client raises its HTTP library's errors too
        raise InputError(
            f"Cannot download {name} from Hugging Face ({type(error).__name__}). "
            "Check the connection, or give the path of a copy."
        ) from None


def corpus_hash(files: Iterable[Path]) -> str:
    """SHA-256 of the files' SHA-256 digests, in order."""
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


def documents(path: Path) -> Iterator[str]:
    """One text per record, or per paragraph of plain text. The content decides the format."""
    with reading(path) as stream:
        magic = stream.read(4)
        stream.seek(0)
        if magic == b"PAR1":
            yield from _parquet(stream, path)
            return
        lines = _lines(io.TextIOWrapper(stream, encoding="utf-8-sig"), path)
        first = next(((n, line) for n, line in lines if line.strip()), (0, ""))
        start = first[1].lstrip()
        if start.startswith(("<mediawiki", "<?xml")):
            raise InputError(
                f"{path} is an XML dump, which holds markup. Convert a MediaWiki dump with "
                "`python -m wikiextractor.WikiExtractor --json DUMP -o text`, "
                "then give the folder `text`."
            )
        name = Path(path.stem if path.suffix.lower() in COMPRESSORS else path.name)
        records = name.suffix.lower() in (".json", ".jsonl", ".ndjson") or start.startswith('{"')
        lines = itertools.chain([first], lines)
        yield from _json_lines(lines, path) if records else _paragraphs(lines)


def _lines(stream: io.TextIOWrapper, path: Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE), ""), 1):
        if len(line) == MAX_LINE:
            raise InputError(f"{path}, line {number} is over {MAX_LINE:,} characters long.")
        if "\0" in line:
            raise InputError(f"{path} is not UTF-8 text, JSON Lines or Parquet.")
        yield number, line


def _text_field(names: Iterable[str], where: str) -> str:
    for name in names:
        if name.strip().casefold() == "text":
            return name
    raise InputError(f"{where} has no field named 'text'.")


def _json_lines(lines: Iterable[tuple[int, str]], path: Path) -> Iterator[str]:
    for number, line in lines:
        if not line.strip():
            continue
        where = f"{path}, line {number}"
        try:
            record = json.loads(line)
        except json.JSONDecodeError:
            record = None
        if not isinstance(record, dict):
            raise InputError(f"{where} is not a JSON object. JSON Lines has one on each line.")
        text = record[_text_field(record, where)]
        if not isinstance(text, str | None):
            raise InputError(f"{where}: 'text' must be a string.")
        if text:
            yield html.unescape(text)  # WikiExtractor escapes its output


def _parquet(stream: object, path: Path) -> Iterator[str]:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(stream)
        column = _text_field(file.schema_arrow.names, str(path))
        for batch in file.iter_batches(256, columns=[column]):
            yield from filter(None, batch.column(0).cast("large_string").to_pylist())
    except pyarrow.ArrowException as error:
        raise InputError(f"Cannot read {path} as Parquet: {error}") from None


def _paragraphs(lines: Iterable[tuple[int, str]]) -> Iterator[str]:
    paragraph = ""
    for _, line in lines:
        paragraph += line
        if not line.strip() or len(paragraph) > _PIECE:
            if paragraph.strip():
                yield paragraph
            paragraph = ""
    if paragraph.strip():
        yield paragraph
