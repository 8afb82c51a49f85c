"""Run the labs from Python programs and notebooks, through `tui.run`."""
