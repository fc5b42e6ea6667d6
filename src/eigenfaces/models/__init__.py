"""The recognition methods and their calibration: immutable values, no I/O."""
