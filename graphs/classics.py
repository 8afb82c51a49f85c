"""Load three small real networks that come with networkx, and so need no download."""

from dataclasses import dataclass, replace

from graphs.convert import as_graph
from graphs.graph import Graph


@dataclass(frozen=True)
class Classic:
    """Describe a network from networkx: the function that builds it, what it shows, and who collected it."""

    networkx_function: str
    description: str
    credit: str
    use_weights: bool = True


CLASSICS = {
    "karate": Classic(
        "karate_club_graph",
        description="Friendships among 34 members of a club that split in two",
        credit="Zachary's karate club: W. W. Zachary, 1977",
        use_weights=False,  # the club is nearly always studied without the weights that networkx gives it
    ),
    "lesmis": Classic(
        "les_miserables_graph",
        description="77 characters of Les Misérables, by how often they meet",
        credit="Characters who meet in Les Misérables: D. E. Knuth, 1993",
    ),
    "florentine": Classic(
        "florentine_families_graph",
        description="Marriages among 15 families of Renaissance Florence",
        credit="Marriages of Florentine families: Breiger and Pattison, 1986",
    ),
}


def classic(name: str) -> Graph:
    """Build the network that has this `name` in CLASSICS."""
    import networkx

    entry = CLASSICS[name]
    graph = as_graph(getattr(networkx, entry.networkx_function)())
    return graph if entry.use_weights else replace(graph, weights=None)
