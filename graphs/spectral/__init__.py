"""The spectrum of a Laplacian: the solvers, the choice among them, and what a spectrum shows."""
