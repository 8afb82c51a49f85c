"""Linear regression: least squares, shrinkage and the selection of columns. No method adds an intercept."""
