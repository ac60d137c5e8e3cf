"""Whole jobs, from inputs to an output folder."""
