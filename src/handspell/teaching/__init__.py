"""Making a model from descriptions, examples or both."""

from handspell.teaching.teacher import Teaching, teach

__all__ = ["Teaching", "teach"]
