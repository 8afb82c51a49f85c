"""Graphs, their Laplacians and their spectra."""
