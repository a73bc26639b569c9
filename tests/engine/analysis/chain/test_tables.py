"""The layouts of tables, and the pages that evaluate them."""

from fractions import Fraction

import pytest

from engine.analysis.chain.tables import create_table, list_tables
from tests.engine.analysis.chain import models
from tests.engine.analysis.chain.models import analyze


def list_headers(analysis, name):
    table = create_table(analysis, name)
    return list(map(table.get_header, range(table.column_count)))


@pytest.mark.parametrize("text", [None, models.OZ, models.ABSORBING_RATES])
def test_page_holds_the_values_of_its_keys(text):
    analysis = analyze(text)
    analysis = analyze(
        text, targets=analysis.default_targets, rewards={analysis.chain.states[0]: 1}
    )
    for name in list_tables(analysis):
        table = create_table(analysis, name)
        for row, values in enumerate(create_table(analysis, name).compute_page(range(9), range(9))):
            for column, value in enumerate(values):
                key = table.get_key(row, column)
                assert value == ("" if key[0] == "class" else analysis.evaluate_quantity(key))


def test_only_tables_that_apply_are_listed():
    assert {"N", "canonical", "jump", "counts"}.isdisjoint(list_tables(analyze(models.OZ)))
    assert {"passage", "Z"}.isdisjoint(list_tables(analyze()))


def test_absorption_columns_are_named_after_states():
    assert set(list_headers(analyze(), "absorption")[2:]) == {
        "to win",
        "to loss",
        "to {check, flee}",
    }


def test_each_stationary_column_sums_to_one():
    analysis = analyze("s -> a 1/2\ns -> x 1/2\na -> b 1\nb -> a 1\nx -> y 1\ny -> x 1\n")
    columns = zip(*create_table(analysis, "long_run").compute_page(range(9), range(9)), strict=True)
    pairs = zip(list_headers(analysis, "long_run"), columns, strict=True)
    assert [sum(column) for header, column in pairs if header.startswith("π")] == [1, 1]


def test_ruin_opens_on_a_transient_state():
    analysis = analyze(models.RUIN)
    table = create_table(analysis, "absorption")
    assert table.get_key(*table.initial_cell) == ("time", "2")


def test_page_of_a_large_fundamental_matrix_matches_the_green_function():
    size, rows, columns = 6_000, range(2_000, 2_003), range(4_006, 4_010)
    analysis = analyze(models.RUIN, "float", parameters={"N": size})
    expected = [[2 * (i + 1) * (size - j - 1) / size for j in columns] for i in rows]
    for values, row in zip(
        create_table(analysis, "N").compute_page(rows, columns), expected, strict=True
    ):
        assert values == pytest.approx(row, rel=1e-9)


def test_distant_step_changes_to_floats_on_screen():
    analysis = analyze(models.OZ, "auto")
    assert analysis.evaluate_quantity(("law", "2", "rain")) == Fraction(7, 16)
    assert analysis.evaluate_quantity(("law", "1e18", "rain")) == pytest.approx(0.4)
