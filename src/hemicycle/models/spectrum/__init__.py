"""Spectra of legislators and their audiences, from votes or from followers."""
