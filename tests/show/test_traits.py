import pytest
from contextbook import InputError, show
from contextbook.tables import contextual_fraction, examples
from pytest import approx


@pytest.mark.parametrize(
    ("kind", "trait", "value"),
    [
        (show.Hexagon, "behaviours", [[1, 1, 1]]),
        (show.Hexagon, "behaviours", [[0.5] * 3] * 31),
        (show.InequalityGame, "weights", [0] * 6),
        (show.RockPaperScissors, "strategies", [[1, 1, 1]] * 3),
        (show.Prism, "epsilon", [2, 0, 0]),
        (show.Bundle, "table", examples.ghz()),
    ],
)
def test_python_cannot_set_an_impossible_state(kind, trait, value):
    with pytest.raises(InputError):
        setattr(kind(), trait, value)


@pytest.mark.parametrize("table", [examples.hardy(), examples.kcbs(), examples.delft()])
def test_the_bundle_puts_a_table_in_order_without_changing_it(table):
    assert contextual_fraction(show.Bundle(table).table) == approx(contextual_fraction(table))
