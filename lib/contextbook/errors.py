"""The ways in which the package talks back."""

#: The extra that brings each optional module.
EXTRAS = {
    **dict.fromkeys(["jax", "optax", "pennylane", "matplotlib"], "learning"),
    **dict.fromkeys(["torch", "transformers", "huggingface_hub", "nltk", "pyarrow"], "language"),
    "distributed": "cluster",
    "jupyterlab": "notebooks",
}


class InputError(ValueError):
    """Something that the user can mend. The message names the cause."""


class InputNotice(UserWarning):
    """The input was used, but the user should know how it was read."""


def install_hint(extra: str) -> str:
    return f"Install the '{extra}' extra: in the book's folder, run `pip install \".[{extra}]\"`."
