"""Regression and the bias-variance trade-off: arrays in, frozen results out."""
