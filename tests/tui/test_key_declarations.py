import pytest
from textual.actions import parse
from textual.binding import Binding

from rubricate.tui.app import Rubricate
from rubricate.tui.keymap import SCREENS


@pytest.mark.parametrize("screen", SCREENS.values())
def test_each_key_of_a_screen_has_one_action_that_exists(screen):
    bindings = list(Binding.make_bindings(screen.BINDINGS))
    assert len({binding.key for binding in bindings}) == len(bindings)
    for namespace, name, _ in (parse(binding.action) for binding in bindings):
        assert callable(getattr(Rubricate if namespace == "app" else screen, f"action_{name}"))
