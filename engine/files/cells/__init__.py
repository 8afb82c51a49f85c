"""Cells of text, from delimited text or a spreadsheet: gathering them into a grid, and finding its data."""
