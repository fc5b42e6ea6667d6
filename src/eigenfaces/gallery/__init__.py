"""Enrolling, identifying and learning: what the CLI and the web service both call."""

from eigenfaces.gallery.gallery import Gallery
from eigenfaces.recognition.match import Match

__all__ = ["Gallery", "Match"]
