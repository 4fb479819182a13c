"""Run folders and packed runs: settings, provenance, and shards of arrays."""

import hashlib
import io
import json
import platform
import shlex
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import metadata
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, cast

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from contextbook import __version__
from contextbook.errors import InputError
from contextbook.files import write_atomically

FORMAT = 1
RECORDED = Path(__file__).with_name("recorded")
Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Run:
    """A run folder, or a zip archive of one. Settings decide the results; the rest is a record."""

    path: Path
    experiment: str
    settings: dict[str, Any]
    facts: dict[str, Any]
    history: list[dict[str, Any]]

    def _header(self, name: str) -> dict[str, Any]:
        digest = hashlib.sha256(json.dumps(self.settings, sort_keys=True).encode()).hexdigest()
        return {"format": FORMAT, "settings_sha256": digest, "shard": name}

    def write(self, name: str, arrays: Arrays) -> None:
        buffer = io.BytesIO()
        header = json.dumps(self._header(name))
        np.savez_compressed(buffer, allow_pickle=False, header=header, **arrays)
        write_atomically(self.path / f"{name}.npz", buffer.getvalue())

    def shards(self) -> Iterator[tuple[str, Arrays]]:
        """Every shard in the order of its name, each checked against its checksum."""
        root = _root(self.path)
        for file in sorted(root.iterdir(), key=lambda file: file.name):
            if file.name.startswith(".") or not file.name.endswith(".npz"):
                continue
            name = file.name.removesuffix(".npz")
            header, arrays = _unpack(file)
            if header != self._header(name):
                fault = "is damaged" if header is None else "belongs to another run"
                raise InputError(
                    f"The shard {file} {fault}. Delete it, and repeat the run's command "
                    "to compute it again."
                )
            yield name, arrays


def _unpack(shard: Traversable) -> tuple[Any, Arrays]:
    """A shard's header and arrays. The header is None if anything is damaged."""
    with suppress(
        zipfile.BadZipFile, zlib.error, OSError, EOFError, KeyError, ValueError, RuntimeError
    ):
        data = shard.read_bytes()
        arrays = dict(np.load(io.BytesIO(data)))
        # No checksum covers a zip's directory, and damage there can hide whole arrays.
        if len(arrays) == int.from_bytes(data[-12:-10], "little"):  # the count in its last record
            return json.loads(arrays.pop("header").item()), arrays
    return None, {}


def _root(path: Path) -> Traversable:
    return cast(Traversable, zipfile.Path(path)) if zipfile.is_zipfile(path) else path


def open_run(source: str | Path) -> Run:
    """Open a run folder, a packed run, or a recorded run by name."""
    path = Path(source)
    manifest = _root(path) / "run.json"
    if not manifest.is_file() and str(source) in recorded_names():
        return open_run(RECORDED / f"{source}.zip")
    if not manifest.is_file():
        raise InputError(
            f"{source} is not a run: it has no run.json. "
            f"Recorded runs: {', '.join(recorded_names())}."
        )
    try:
        fields = json.loads(manifest.read_bytes())
        if fields["format"] == FORMAT:
            return Run(path, *(fields[k] for k in ("experiment", "settings", "facts", "history")))
    except (ValueError, KeyError, TypeError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{manifest} is damaged. Restore it from a copy.") from None
    raise InputError(f"{source} has format {fields['format']}. Upgrade contextbook to read it.")


def recorded_names() -> list[str]:
    return sorted(path.stem for path in RECORDED.glob("*.zip"))


def command_line(experiment: str, flags: Mapping[str, Any]) -> str:
    """The command that repeats a run, for its record."""
    words = ["contextbook", "run", experiment]
    for key, value in flags.items():
        if value is not None and value is not False:
            values = [] if value is True else value if isinstance(value, list | tuple) else [value]
            words += ["--" + key.replace("_", "-"), *map(str, values)]
    return shlex.join(words)


def _versions() -> dict[str, str]:
    versions = {"contextbook": __version__, "python": platform.python_version()}
    for package in ("numpy", "scipy", "torch", "transformers", "jax", "optax", "pennylane"):
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return versions


@contextmanager
def writing(
    folder: str | Path,
    experiment: str,
    settings: Mapping[str, Any],
    command: str,
    facts: Mapping[str, Any] | None = None,
) -> Iterator[Run]:
    """Start or resume a run as its only writer."""
    folder = Path(folder)
    lock = FileLock(folder / ".lock", timeout=0)  # the system frees it if the process dies
    try:
        folder.mkdir(parents=True, exist_ok=True)
        started = (folder / "run.json").exists()
        if not started and any(not file.name.startswith(".") for file in folder.iterdir()):
            raise InputError(f"{folder} holds other files and no run. Choose an empty folder.")
        lock.acquire()
    except Timeout:
        raise InputError(f"Another process is writing to {folder}. Wait, or stop it.") from None
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    try:
        run = Run(folder, experiment, json.loads(json.dumps(settings)), dict(facts or {}), [])
        if (folder / "run.json").exists():
            run = _resumed(open_run(folder), run)
        entry = {"command": command, "versions": _versions()}
        if entry not in run.history:
            run.history.append(entry)
            fields = {key: value for key, value in vars(run).items() if key != "path"}
            manifest = json.dumps({"format": FORMAT, **fields}, indent=1)
            write_atomically(folder / "run.json", manifest.encode())
        yield run
    finally:
        lock.release()


def _resumed(old: Run, new: Run) -> Run:
    was, now = ({"experiment": run.experiment, **run.settings} for run in (old, new))
    for key in now:
        if was.get(key) != now[key]:
            raise InputError(
                f"{old.path} was started with {key} = {was.get(key)}, not {now[key]}. "
                "Repeat the first settings, or choose another folder."
            )
    return old


def pack(source: str | Path, out: str | Path) -> None:
    """Check a run and write it as one zip file, which opens wherever its folder does."""
    run = open_run(source)
    if Path(out).exists() and not (_root(Path(out)) / "run.json").is_file():
        raise InputError(f"{out} exists and is not a packed run. Choose another name.")
    buffer = io.BytesIO()
    root = _root(run.path)
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in ["run.json", *(f"{name}.npz" for name, _ in run.shards())]:
            archive.writestr(
                zipfile.ZipInfo(name), (root / name).read_bytes(), zipfile.ZIP_DEFLATED
            )
    write_atomically(Path(out), buffer.getvalue())
