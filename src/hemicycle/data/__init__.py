"""Immutable, labelled records and what describes them."""
