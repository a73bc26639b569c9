"""Textbook exercises, typed into the Chain tab. Each comment derives the expected answer."""

import pytest

from tests.tui.tabs.test_chain import run_chain

EXERCISES = {
    # h₂ = h₃/2 and h₃ = h₂/2 + 1/2.
    "absorption": ("2 1 1/2\n2 3 1/2\n3 2 1/2\n3 4 1/2", "Absorption", "", "[2/3] 1/3"),
    # (1 − (3/2)³)/(1 − (3/2)⁸)
    "timid play": (
        "i -> i+1 : 0.4 for i in 1..7\ni -> i-1 : 0.6 for i in 1..7",
        "Absorption",
        "/3\n",
        "608/6305",
    ),
    # h₃ = 2/5 h₆, h₆ = 2/5 + 3/5 h₄ and h₄ = 2/5.
    "bold play": (
        "i -> min(2i,8) : 0.4 for i in 1..7\ni -> max(0,2i-8) : 0.6 for i in 1..7",
        "Absorption",
        "/3\n",
        "32/125",
    ),
    # The overlaps of HTH with itself give 1/(p²(1 − p)) + 1/p, which is 10 for a fair coin.
    "coin pattern": (
        "p = 1/2\ns H p\ns s rest\nH H p\nH HT rest\nHT HTH p\nHT s rest",
        "Absorption",
        "",
        "absorption takes 10 steps",
    ),
    # 0.4 · 0.5749 + 0.6 · 0.5668, from the first column of P⁴.
    "initial distribution": ("0.7 0.3\n0.4 0.6", "Steps", "A0.4 0.6\n\n4\n/0\nf", "[0.57]"),
    # 3π₁ = 3π₂ + 2π₃ and 5π₂ = 2π₁ + 4π₃ give (22, 16, 9)/47.
    "social mobility": (".7 .2 .1\n.3 .5 .2\n.2 .4 .4", "Long run", "", "[22/47]"),
    # A walk on a graph returns to a vertex in (sum of the degrees)/degree = 8/3 steps.
    "walk on a graph": (
        "a b 1/3\na c 1/3\na d 1/3\nb a 1/2\nb c 1/2\nc a 1/2\nc b 1/2\nd a 1",
        "Long run",
        "",
        "a [3/8] 8/3",
    ),
    # π is (27, 18, 12, 8)/65, so the mean number of customers is (18 + 24 + 24)/65.
    "barber": (
        "ctmc\ni -> i+1 : 2 for i in 0..2\ni -> i-1 : 3 for i in 1..3",
        "Long run",
        "$i\n",
        "66/65",
    ),
    # The time in a state of a cycle is proportional to its mean holding time.
    "two chairs": (
        "ctmc\nidle first lambda\nfirst second a\nsecond idle b",
        "Long run",
        "",
        "π[idle] = ab/(ab + aλ + bλ)",
    ),
    # The eigenvalues are 0, −2 and −4, and the derivatives at 0 are 1, −2 and 7.
    "transition function": ("-2 1 1\n1 -1 0\n2 1 -3", "Time", "p=,", "P(t)[0,0] = 3/8 + e⁻²ᵗ/4"),
}


@pytest.mark.parametrize(("text", "view", "keys", "expected"), EXERCISES.values(), ids=EXERCISES)
async def test_exercise_is_answered_by_keyboard(text, view, keys, expected):
    async with run_chain() as driver:
        await driver.type(f"n{text}")
        await driver.press("escape")
        await driver.run_command(f"View: {view}")
        await driver.type(keys)
        assert expected in driver.prose
