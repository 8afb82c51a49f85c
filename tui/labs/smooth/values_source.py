"""From the parameter `values` to a number for each vertex: an attribute of the graph, or a file."""

from engine.errors import InputError, Message, Parameter
from engine.phrases import listed, quoted
from graphs.readwrite.matching import NO_MATCH, match_labels
from graphs.readwrite.vertex_values import VertexValues, attribute_values, read_values
from tui.core.context import Context
from tui.core.sources import load_file
from tui.labs.graph.load import ChosenGraph
from tui.labs.smooth.params import SmoothParams


def load_values(params: SmoothParams, chosen: ChosenGraph, context: Context) -> VertexValues:
    """The values that the parameters name. An error in them is blamed on the field `values`."""
    try:
        return _load(params, chosen, context)
    except InputError as error:
        raise InputError(error.message, "values", *error.fields) from None


def _load(params: SmoothParams, chosen: ChosenGraph, context: Context) -> VertexValues:
    graph = chosen.graph
    attributes = list(graph.attributes)
    (index,) = match_labels([params.values], attributes)
    if index != NO_MATCH:
        name = attributes[index]
        return chosen.monitor(context).cached(("attribute", name), lambda: attribute_values(graph, name))
    if not params.has_values_file:
        offer = f"It has {listed([quoted(name) for name in attributes])}. " if attributes else ""
        fault = f"The graph has no attribute {quoted(params.values)}. {offer}"
        remedy = Message("For a file of that name, use ", Parameter("values", f"./{params.values}"), ".")
        raise InputError(Message(fault, remedy))

    encoding = params.encoding or None

    def read(raw: bytes, name: str) -> VertexValues:
        return read_values(raw, name, graph, context.limits, encoding=encoding)

    return load_file(params.values, context, read, key=("vertex values", chosen.key, encoding))
