"""Linear estimators: least squares and its remedies. None adds an intercept."""
