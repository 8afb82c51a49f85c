"""Spectral clustering: cuts, k-means, and the quality of a partition."""
