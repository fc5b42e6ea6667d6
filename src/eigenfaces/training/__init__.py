"""Fitting whatever a user brings, within a memory budget: in memory, streamed or on Dask."""
