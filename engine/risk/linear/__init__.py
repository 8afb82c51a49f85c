"""The risk of linear methods on a simulated problem: the mathematics of the linear lab."""
