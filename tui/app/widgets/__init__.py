"""The panels of the main screen. Each shows one thing, and posts messages for mouse input."""
