"""Choosing a model: splits, penalty grids, validation and comparison."""
