"""Fitting in memory, streamed and on Dask, by one algorithm."""
