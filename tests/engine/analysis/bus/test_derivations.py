"""The derivations of the bus's quantities."""

import pytest

from engine.analysis.bus.derivations.measures import summarize_measure
from engine.analysis.bus.inputs import BusInputs
from engine.analysis.bus.results import BusAnalysis
from engine.analysis.quantity import parse_quantity_key
from engine.bus.system import MEASURE_LABELS
from engine.document.text import format_inline, render_lines, render_text
from engine.numbers import NumberFormat

NUMBER_FORMAT = NumberFormat(digits=4, max_length=24)
VARIANTS = [
    {},
    {"arrival": 0},
    {"locked": True, "arrival": "3/2"},
    {"symbolic": True, "routing": "round-robin", "places": 0},
    {"symbolic": True, "locked": True},
    {"symbolic": True, "places": "inf", "arrival": 3},
    {"places": "inf"},
    {"shared_places": "inf"},
    {"places": "inf", "shared_places": 2},
    {"places": 0, "routing": "shortest"},
    {"cores": 1},
    {"cores": 1, "shared_places": 4},
    {"cores": 3, "per_core": True, "routing": "shortest", "places": 0},
    {"cores": 12, "places": 9, "arrival": 11},
]


def derive_text(key, **fields):
    blocks = BusAnalysis(BusInputs(**fields), "auto").derive_quantity(parse_quantity_key(key))
    return " ".join(render_text(blocks, NUMBER_FORMAT).split())


@pytest.mark.parametrize("fields", VARIANTS, ids=str)
def test_every_derivation_opens_with_its_value(fields):
    analysis = BusAnalysis(BusInputs(**fields), "auto")
    keys = [("one_bus", "1"), ("joint", "0", "0")] if analysis.bus.separate.is_stable else []
    for setup in analysis.shown_setups:
        state = analysis.get_drawn_system(setup).transition_table.get_state_name(1)
        keys += [(measure, setup) for measure in MEASURE_LABELS]
        keys += [("stationary", setup, "1"), ("state", setup, state)]
        keys += [("generator", setup, state, state), ("mean_messages", setup, "3")]
    for key in keys:
        opening, *steps = analysis.derive_quantity(key)
        value = format_inline(analysis.evaluate_quantity(key), NUMBER_FORMAT)
        assert value.replace(" ", "") in format_inline(opening.text, NUMBER_FORMAT).replace(" ", "")
        assert "=" in render_text(steps, NUMBER_FORMAT)


@pytest.mark.parametrize(
    ("key", "fields", "expected_parts"),
    [
        ("wait[shared]", {}, ["flow back down", "M/M/c/K", "K = 4", "Little", "L_q", "0.1818"]),
        ("wait[separate]", {}, ["rate λ/2", "M/M/1/K", "K = 2", "Little"]),
        (
            "loss_probability[separate]",
            {"routing": "shortest"},
            ["λ π[0,0] = 2μ π[1,0]", "π[2,2] = ρ π[2,1]", "Substituting back", "sum to 1"],
        ),
        ("crossover[wait]", {}, ["ρ² − 2ρ − 4 = 0", "1 + √5"]),
        ("mean_messages[shared,5]", {}, ["Forward equations", "π′[0] =", "uniformisation"]),
        ("simulated[shared,loss_probability,80]", {}, ["messages lost ÷ arrivals", "ergodic"]),
        ("fewest_places[shared]", {}, ["loss(5) = 0.005236 < 0.01 ≤ loss(4) = 0.01053"]),
        ("fewest_places[shared]", {"arrival": 4}, ["no number of places", "1 − cμ/λ"]),
        ("wait[shared]", {"arrival": 2, "places": "inf"}, ["∞", "no stationary distribution"]),
    ],
)
def test_derivation_has_its_steps_in_order(key, fields, expected_parts):
    text = derive_text(key, **fields)
    for part in expected_parts:
        assert part in text
        text = text[text.index(part) :]


@pytest.mark.parametrize(
    ("places", "routing", "measure", "expected"),
    [
        (9, "random", "loss_probability", "ρ¹⁰/(ρ¹⁰ + … + 1024)"),
        (8, "shortest", "wait", "wait = L_q/throughput"),
    ],
)
def test_long_formula_is_abbreviated_or_gives_way_to_the_definition(
    places, routing, measure, expected
):
    analysis = BusAnalysis(BusInputs(places=places, routing=routing), "auto")
    blocks = summarize_measure(analysis, "separate", measure, is_interactive=False)
    lines = render_lines(blocks, NUMBER_FORMAT, 78, is_compact=True)
    assert expected in "".join(span.text for span in lines[1])
