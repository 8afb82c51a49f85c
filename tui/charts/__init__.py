"""Describe charts as plain data, and draw them in a terminal or a figure file."""
