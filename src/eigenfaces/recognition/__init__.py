"""Answering from one state of a gallery: reading faces, matching them and explaining the answer."""
