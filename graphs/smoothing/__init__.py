"""Smooth values on the vertices, on the assumption that neighbours are alike.

`api` has the public function. `choice` picks one of the three kinds of `Smoother`: `exact`, `iterative` or
`truncation`.
"""
