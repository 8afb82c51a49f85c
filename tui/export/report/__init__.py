"""A result, with a student's own words and code, as one HTML page that needs no other file."""
