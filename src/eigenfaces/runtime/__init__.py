"""How work is run: threads, memory, progress and clusters."""
