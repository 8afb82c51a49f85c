"""The labs for Python programs and notebooks: `tui.run`, and its result."""
