"""Three small real networks that come with networkx, and so need no download."""

from dataclasses import replace

from graphs.convert import as_graph
from graphs.graph import Graph

# By name: networkx's function, and whose data it is.
CLASSICS = {
    "karate": ("karate_club_graph", "Zachary's karate club: W. W. Zachary, 1977"),
    "lesmis": ("les_miserables_graph", "Characters who meet in Les Misérables: D. E. Knuth, 1993"),
    "florentine": (
        "florentine_families_graph",
        "Marriages of Florentine families: Breiger and Pattison, 1986",
    ),
}


def classic(name: str) -> Graph:
    import networkx

    graph = as_graph(getattr(networkx, CLASSICS[name][0])())
    # The club is nearly always studied without the weights that networkx gives it.
    return replace(graph, weights=None) if name == "karate" else graph
