"""Factorisations, each of which serves many penalties, targets or sets of columns."""
