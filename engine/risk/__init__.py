"""Risk and its parts, by formula and by simulation."""
