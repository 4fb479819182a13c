"""The two ways in which the package talks back."""


class InputError(ValueError):
    """Something that the user can mend. The message names the cause."""


class InputNotice(UserWarning):
    """The input was used, but the user should know how it was read."""
