"""The workarounds for Textual, and the private names on which they depend."""

import pytest
from textual import events
from textual.app import App
from textual.geometry import Size

from tui.app import textual_internals


def test_an_exception_before_closing_is_reported(use, capfd):
    with pytest.raises(ZeroDivisionError):

        @use()
        async def _(user):
            user.app.screen.call_later(lambda: 1 / 0)
            await user.until(lambda: user.app.return_code == 1)

    assert "a fault in eigenlab (ZeroDivisionError" in " ".join(capfd.readouterr().err.split())


@pytest.mark.parametrize("keys", [(), ("?",)])
def test_two_queued_resizes_do_not_alternate_for_ever(use, keys):
    @use()
    async def _(user):
        await user.press(*keys)
        before, screen, layouts = user.screen, user.app.screen, []
        lay_out = screen._refresh_layout

        def counted(*arguments, **options):
            layouts.append(arguments)
            assert len(layouts) < 30
            lay_out(*arguments, **options)
            screen.call_later(lambda: None)  # any message between two sizes keeps Textual from merging them

        screen._refresh_layout = counted
        for size in (Size(120, 40), Size(80, 24)):
            screen.post_message(events.Resize(size, size))
            screen.call_later(lambda: None)
        await user.press()
        assert user.screen == before


def test_textual_still_has_what_is_overridden():
    from textual.drivers import linux_driver

    assert "getincrementaldecoder" in vars(linux_driver)
    assert {"_exit", "_exception"} <= vars(App()).keys()
    for ours in (textual_internals.AppWithoutTraceback, textual_internals.StudentDriver):
        private = [name for name in vars(ours) if name[0] == "_" and callable(getattr(ours, name))]
        assert [name for name in private if not hasattr(ours.__base__, name)] in ([], ["_read_keys"])
