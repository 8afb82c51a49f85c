"""Smoothing values on the vertices, on the assumption that neighbours are alike."""

from graphs.smoothing.api import smooth

__all__ = ["smooth"]
