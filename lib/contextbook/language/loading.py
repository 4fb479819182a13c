"""Find a masked language model, and a device to run it on."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url, try_to_load_from_cache
from transformers import AutoModelForMaskedLM, AutoTokenizer
from transformers.utils import logging as reporting

from contextbook.errors import InputError
from contextbook.language.schema import BERT


@contextmanager
def _quietly(*, progress: bool) -> Iterator[None]:
    """Loading reports the unused next-sentence head, and every retry, which alarms readers."""
    levels = {log: log.level for log in map(logging.getLogger, ("transformers", "huggingface_hub"))}
    hide = not progress and reporting.is_progress_bar_enabled()
    # The hub's client would otherwise go online for its telemetry, even to read the cache.
    telemetry, constants.HF_HUB_DISABLE_TELEMETRY = constants.HF_HUB_DISABLE_TELEMETRY, True
    for log in levels:
        log.setLevel(logging.ERROR)
    if hide:
        reporting.disable_progress_bar()
    try:
        yield
    finally:
        constants.HF_HUB_DISABLE_TELEMETRY = telemetry
        for log, level in levels.items():
            log.setLevel(level)
        if hide:
            reporting.enable_progress_bar()


def load_pretrained(name: str = BERT) -> tuple[Any, Any]:
    """A tokenizer and a float32 masked language model: from the cache, or else the hub."""
    # The cache comes first, so that a room with bad wifi never waits on the network.
    for local in (True, False):
        try:
            with _quietly(progress=not local):
                if not local:  # offline, this fails at once, where the loader retries for a minute
                    get_hf_file_metadata(hf_hub_url(name, "config.json"))
                model, report = AutoModelForMaskedLM.from_pretrained(
                    name, dtype=torch.float32, local_files_only=local, output_loading_info=True
                )
                tokenizer = AutoTokenizer.from_pretrained(name, local_files_only=local)
        except Exception as error:  # the hub client raises its HTTP library's errors too
            failure = error
            continue
        if report["missing_keys"] or tokenizer.mask_token is None:
            raise InputError(f"'{name}' has no trained masked-word head. Try {BERT}.")
        if len(tokenizer) > len(tokenizer.all_special_ids):  # else the cache lacks its files
            return tokenizer, model.eval()
        failure = OSError("no vocabulary")
    raise InputError(
        f"Cannot load '{name}' as a masked language model ({type(failure).__name__}). Check the "
        "name and your connection to huggingface.co, or give the folder of a saved model."
    )


def revision(name: str, network: Any) -> str:
    """The hub's commit of a loaded model or, for a folder, a hash of its weights."""
    if not Path(name).is_dir():
        return Path(try_to_load_from_cache(name, "config.json")).parent.name
    digest = hashlib.sha256()
    for parameter in network.parameters():
        digest.update(parameter.detach().contiguous().numpy().data)
    return "sha256:" + digest.hexdigest()


def pick_device(name: str | None) -> Any:
    if name is None:
        gpus = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
        name = next((gpu for gpu, present in gpus.items() if present), "cpu")
    try:
        return torch.empty(1, device=name).device
    except (RuntimeError, AssertionError, ImportError):
        raise InputError(f"PyTorch cannot use the device '{name}' here. Try cpu.") from None
