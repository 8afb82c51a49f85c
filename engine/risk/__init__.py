"""Test error and its parts (noise, bias² and variance), by formula and by simulation."""
