"""Points, and the similarity graph that joins those which lie near each other."""
