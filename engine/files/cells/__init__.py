"""Split delimited text or a spreadsheet into a grid of cells, and find its header and its data."""
