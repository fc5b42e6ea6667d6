"""Extractors, which turn faces into vectors: pixels, local features and a pretrained network's."""
