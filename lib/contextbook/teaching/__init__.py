"""Exercise checks, workshop copies and the set-up check."""

from contextbook.teaching.checks import check, check_again

__all__ = ["check", "check_again"]
