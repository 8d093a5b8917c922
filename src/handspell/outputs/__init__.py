"""Readings as text, tables, subtitles, annotations and pictures."""
