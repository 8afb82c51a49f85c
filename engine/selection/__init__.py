"""Choose a regression model on real data: split the rows, cross-validate, compare and predict.

Start at `api.select_model`. The model with the least cross-validated error is found on the training rows
alone, and the test rows only measure it.
"""
