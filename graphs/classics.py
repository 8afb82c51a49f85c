"""Three small real networks that come with networkx, and so need no download."""

from dataclasses import dataclass, replace

from graphs.convert import as_graph
from graphs.graph import Graph


@dataclass(frozen=True)
class Classic:
    function: str  # networkx's
    about: str
    credit: str


CLASSICS = {
    "karate": Classic(
        "karate_club_graph",
        "Friendships among 34 members of a club that split in two",
        "Zachary's karate club: W. W. Zachary, 1977",
    ),
    "lesmis": Classic(
        "les_miserables_graph",
        "77 characters of Les Misérables, by how often they meet",
        "Characters who meet in Les Misérables: D. E. Knuth, 1993",
    ),
    "florentine": Classic(
        "florentine_families_graph",
        "Marriages among 15 families of Renaissance Florence",
        "Marriages of Florentine families: Breiger and Pattison, 1986",
    ),
}


def classic(name: str) -> Graph:
    import networkx

    graph = as_graph(getattr(networkx, CLASSICS[name].function)())
    # The club is nearly always studied without the weights that networkx gives it.
    return replace(graph, weights=None) if name == "karate" else graph
