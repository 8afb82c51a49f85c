"""A Table to a Dataset: giving each column a role, coding it as numbers, and checking the result."""
