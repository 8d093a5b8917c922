"""Searching a method's settings, validated by signer."""

from handspell.tuning.search import Trial, Tuning, tune

__all__ = ["Trial", "Tuning", "tune"]
