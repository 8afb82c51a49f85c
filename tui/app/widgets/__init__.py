"""The panels of the main screen. Each shows one thing, and reports the mouse through typed messages."""
