"""Join one of our scripts with all that it imports, as a single file."""

import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).parent


def bundle(script: str, out: Path, *, module: bool = True) -> None:
    """Only a plain script, and no module, loads from `file://`."""
    esbuild = shutil.which("esbuild", path=HERE / "node_modules/.bin")
    if not esbuild:
        raise RuntimeError("The site's scripts are not installed. Build it with `make book`.")
    flags = ["--bundle", "--minify", "--log-level=warning"]
    kind = "--format=esm" if module else "--format=iife"
    subprocess.run(
        [esbuild, HERE / "scripts" / script, *flags, kind, f"--outfile={out}"], check=True
    )
