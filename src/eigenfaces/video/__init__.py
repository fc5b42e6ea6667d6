"""Following faces through a video, and naming each track."""
