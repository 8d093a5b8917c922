"""Making a model from descriptions, examples or both."""

from handspell.teaching.results import Teaching
from handspell.teaching.teacher import teach

__all__ = ["Teaching", "teach"]
