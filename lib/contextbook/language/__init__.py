"""The schema of Lo et al., its noun pairs and their analysis.

Tagging needs NLTK and scoring needs PyTorch: see the submodules `phrases` and `scoring`.
"""

from contextbook.language.analysis import rate_interval, summarise
from contextbook.language.counts import read_counts
from contextbook.language.pairs import find_pairs
from contextbook.language.schema import TEMPLATES, Instance, Template

__all__ = [
    "TEMPLATES",
    "Instance",
    "Template",
    "find_pairs",
    "rate_interval",
    "read_counts",
    "summarise",
]
