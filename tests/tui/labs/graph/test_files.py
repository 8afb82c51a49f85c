import pytest

from engine.errors import InputError
from tests.tui.labs.graph.support import run
from tui import labs
from tui.core.context import Context
from tui.core.messages import with_flags
from tui.core.params import fields


@pytest.mark.parametrize("name", ["spectrum", "cluster", "smooth"])
def test_the_form_and_the_encoding_reach_the_reader(name, tmp_path):
    file = tmp_path / "lists.csv"
    file.write_bytes("а;б;в\nб;г\nв;д\n".encode("cp1251"))
    context = Context()
    with pytest.raises(InputError) as caught:
        run(name, context, graph=str(file))
    assert "--read-as" in with_flags(caught.value.message)
    assert run(name, context, graph=str(file), read_as="neighbours").data.loaded.graph.labels[0] != "а"
    result = run(name, context, graph=str(file), read_as="neighbours", encoding="cp1251")
    assert result.data.loaded.graph.labels == tuple("абвгд")
    assert {"read_as": "neighbours", "encoding": "cp1251"}.items() <= result.params.shared().items()


@pytest.mark.parametrize("name", ["spectrum", "cluster", "smooth"])
def test_they_belong_to_a_users_own_file(name):
    params = labs.load(name).params
    declared = fields(params)
    for parameter in ("read_as", "encoding"):
        assert declared[parameter].applies(params.parse({"graph": "mine.csv"}))
        assert not declared[parameter].applies(params.parse({"graph": "karate"}))
        assert parameter in declared["graph"].info.dependents
        assert parameter in declared["edges"].info.dependents
