"""Make point sets, and the similarity graphs that join nearby points."""
