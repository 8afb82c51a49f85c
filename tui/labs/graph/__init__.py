"""Share code among the three graph labs: their parameters, loading the graph, and drawing it."""
