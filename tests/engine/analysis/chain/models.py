"""Chains from the textbooks, and helpers that the tests of the chain's analysis share."""

import json
from itertools import product
from random import Random

from engine.analysis.chain.inputs import ChainInputs
from engine.analysis.chain.results import ChainAnalysis
from engine.analysis.chain.tables import create_table, list_summary, list_tables
from engine.analysis.json_output import format_json
from engine.analysis.quantity import parse_quantity_key
from engine.document.text import render_text
from engine.numbers import NumberFormat
from engine.source import Source

RUIN = """N = 4
p = 1/2
i -> i+1 : p     for i in 1..N-1
i -> i-1 : 1-p   for i in 1..N-1
"""
OZ = ",rain,nice,snow\nrain,1/2,1/4,1/4\nnice,1/2,0,1/2\nsnow,1/4,1/4,1/2\n"
TWO_STATES = "x -> x 1-a\nx -> y a\ny -> x b\ny -> y 1-b\n"
VANISHING = "p = 1/4\ns -> win p\ns -> lose p\ns -> s rest\n"
NORRIS_STEPS = "0 1 0\n0 1/2 1/2\n1/2 0 1/2\n"
NORRIS_GENERATOR = "-2 1 1\n1 -1 0\n2 1 -3\n"
BIRTH_DEATH_RATES = "ctmc\n0 -> 1 2\n1 -> 0 3\n1 -> 2 1\n2 -> 1 3\n"
ABSORBING_RATES = "ctmc\nup -> worn 2\nworn -> up 3\nworn -> dead 1\nup -> sold 1/2\n"
LINKS = "a -> b\na -> c\nb -> c\n"
SEQUENCE = "\n".join("SSRRSSRS")


def analyze(text=None, precision="exact", **options):
    """Return the analysis of a text, or of the default example."""
    source = Source("checkmate") if text is None else Source("model.txt", text)
    frozen = {k: frozendict(x) if isinstance(x, dict) else x for k, x in options.items()}
    return ChainAnalysis(ChainInputs(source, **frozen), precision)


def load_json(text=None, precision="exact", **options):
    return json.loads(format_json(analyze(text, precision, **options).build_json()))


def render(blocks, width=200):
    return render_text(blocks, NumberFormat(), width)


def derive(analysis, key):
    return render(analysis.derive_quantity(parse_quantity_key(key)))


def list_keys(analysis, step="2"):
    """Return the key of every cell of every table that applies, and of the values beside them."""
    keys = [("classes",), *(("class", name) for name in analysis.chain.states)]
    for name in list_tables(analysis):
        table = create_table(analysis, name, step)
        cells = product(range(len(table.row_states)), range(table.column_count))
        keys += [table.get_key(*cell) for cell in cells]
        keys += [key for _, key in list_summary(analysis, name)]
    return list(dict.fromkeys(keys))


def write_random_chain(seed, size, weights=("1", "2", "3"), absorbing_count=0):
    """Return the transitions of a sparse random chain, each row divided by its sum."""
    random, lines = Random(seed), []
    for source in range(size - absorbing_count):
        targets = {(source + 1) % size, *random.sample(range(size), 2)}
        row = {target: random.choice(weights) for target in sorted(targets)}
        total = "+".join(row.values())
        lines += [f"s{source} -> s{target} : ({x})/({total})" for target, x in row.items()]
    return "\n".join(lines)
