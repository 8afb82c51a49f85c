"""Eigensolvers for one connected graph. Vectors are rows throughout."""
