"""A result as text, JSON, CSV, a figure or a report."""
