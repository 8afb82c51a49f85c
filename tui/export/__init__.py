"""Export a result or a lesson as text, JSON, CSV, a figure, a report or slides, and save it to a file."""
