"""Decoding, detecting, aligning and describing pictures: the only user of Pillow and OpenCV."""
