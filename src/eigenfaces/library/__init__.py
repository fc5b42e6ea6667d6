"""Sorting photo collections by person."""
