"""Offline recognition of fingerspelling and hand gestures."""
