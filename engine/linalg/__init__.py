"""Matrix factorisations, each computed once and reused for many penalties, targets or sets of columns."""
