"""The risk of fitting a curve on [−1, 1]: the mathematics of the tradeoff lab."""
