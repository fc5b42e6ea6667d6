"""The gallery file and the model file: the only user of sqlite3."""
