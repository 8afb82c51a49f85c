"""Compute the spectrum of a Laplacian, and summarise what it shows."""
