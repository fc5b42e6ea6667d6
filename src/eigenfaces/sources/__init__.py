"""Where pictures come from: folders, lists and batches."""
