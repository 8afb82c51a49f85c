"""Solve for the eigenpairs of one connected graph. Eigenvectors are rows throughout this package."""
