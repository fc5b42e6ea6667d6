"""Decoding pictures, finding and aligning faces, and running the pretrained networks."""
