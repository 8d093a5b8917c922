"""Decoding photos, videos, cameras and landmark tables."""
