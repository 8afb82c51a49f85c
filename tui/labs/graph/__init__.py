"""What the three graph labs share: their parameters, the graph that those name, and its drawing."""
