"""Charts as plain data, and their drawing in a terminal or a figure file."""
