"""Reports that hold every kind of block, with ordinary names and with hostile ones."""

from fractions import Fraction as F

from engine.document.blocks import (
    Answer,
    BulletList,
    Code,
    Equation,
    EquationSystem,
    Heading,
    Matrix,
    Paragraph,
    Table,
)
from engine.document.figures import (
    Chart,
    ChessBoard,
    FigureRow,
    Graph,
    GridWorld,
    Level,
    MarkedPoint,
    Series,
)
from engine.document.page_layout import Report
from engine.document.phrases import linear_combination, sum_products, tabulate_matrix
from engine.symbolic.evaluation import parse_value

MARKUP_NAMES = [
    "a_1",
    "50%",
    "#panic()",
    r"\input{x}",
    '[b]"|<i>',
    "$x$ & ^~",
    "= *a* // b",
    "1. a--b",
    "@c `d`",
    "\x1b[31m",
]
FOREIGN_NAMES = ["ήλιος", "Αθήνα", "дождь", "Солнечно", "Échec"]


def build_cycle(names, caption=None):
    size = len(names)
    targets = [*range(1, size), 0]
    return Graph(range(size), names, range(size), targets, names, caption, start=0, finals={1})


def build_named_report(names):
    """Return a report that uses each name in every position that takes text."""
    size = len(names)
    series = [Series(name, range(size), range(size), "bar") for name in names]
    blocks = [
        tabulate_matrix(names, names, [[F(1, size)] * size] * size, t"Of {names[0]}"),
        build_cycle(names, names[0]),
        Chart(names[0], names[1], series, levels=[Level(names[2], 1)], x_tick_labels=names),
        BulletList(names),
    ]
    for name in names:
        blocks += [
            Heading(name),
            Paragraph(name),
            Paragraph(t"From {name}, $t[{name}]$ is {Answer(F(3, 2))}{name}."),
            Equation(t"N[{name},{name}] = {name} + {Matrix([[name, 1]])}"),
        ]
    return Report(names[0], blocks, authors=names)


def build_full_report():
    """Return a report of two parts with every kind of block."""
    loss = parse_value("ρ^4/(ρ^4 + 2ρ^3 + 4ρ^2 + 8ρ + 8)")
    wide = parse_value("(1 + p + q)^7/(p^9 + (2 - q)^9)")
    terms = sum_products((F(index, 97), F(-26, index + 11)) for index in range(1, 9))
    tableau = Matrix([[1, F(-1, 2), 1, 0], [F(-1, 3), 1, 0, 1]], column_split=2)
    xs = [index / 10 for index in range(1, 41)]
    ys = [x / (1 + x) for x in xs]
    curves = Chart(
        "load ρ",
        "loss probability",
        [
            Series("one bus", xs, ys, lows=[y - 0.05 for y in ys], highs=[y + 0.05 for y in ys]),
            Series("two buses", xs, [y * y for y in ys]),
        ],
        "Loss.",
        levels=[Level("target", 0.3)],
        marked_x=1,
        marked_points=[MarkedPoint("1 + √5", 3.2, 0.76)],
    )
    bars = Chart(
        "messages",
        "probability",
        [Series(name, [0, 1, 2], [0.5, 0.3, 0.2], "bar") for name in ("one bus", "two buses")],
        "Distribution.",
    )
    grid = GridWorld(
        2,
        3,
        walls=[(1, 1)],
        terminals={(0, 2): 1, (1, 2): -1},
        start=(1, 0),
        values={(0, 0): 0.812, (0, 1): 0.868, (1, 0): -0.762},
        policy={(0, 0): ["right"], (0, 1): ["right", "up"], (1, 0): ["up"]},
    )
    board = ChessBoard({1: "N", 52: "p"}, [27, 28], {63: 9.95}, [(1, 18), (18, 35)])
    blocks = [
        Heading("Equations", level=1),
        Paragraph(t"It takes {Answer(F(36, 11))} steps, and loses {Answer(loss)}.", "summary"),
        Heading("Notation"),
        Paragraph(t"Since $N = (I − Q)^-1$, Pⁿ tends to a limit within {1.5e-7}.", "note"),
        Equation(t"t = 1 + Qt  ⇒  t[{'s0'}] = 1 + {terms} = {Answer(F(36, 11))}"),
        Equation(t"{F(4, 23)} ÷ {F(22, 23)} = 1 · {-0.003} + {F(3, 2)}^2"),
        Equation(t"V^π(s) = max_a Σ_(s') P(s' | s, a) [r + γ V^*(s')] + sqrt(5)"),
        Equation(t'"mean wait" = π[0] (λ/μ)^k/k! + Σ_(k=0)^n ρ^k + P^n[i,j] + E[T²] + t[i]²'),
        Equation(t"abs(P^n[i,j] − 1/2) ≤ ∫_0^∞ exp(tT) dt, 0 ≤ n"),
        Equation(t"P_loss = {Answer(loss)}"),
        Equation(t"x = {wide}"),
        EquationSystem(
            [t"{linear_combination([(1, t'x'), (F(-1, 2), t'y')])} = 1", t"y = 2", t"= 1 + 1"]
        ),
        Equation(t"[I − Q | I] = {tableau}"),
        Table(
            ["quantity", "formula", t"at $ρ = 1$"],
            [["loss", loss, F(1, 23)], ["wide", wide, 0.25], ["sum", 1, -2.5e-9]],
            "Formulas.",
            row_split=2,
        ),
        Code(t"print({'a'})"),
        Heading("Figures", level=1),
        build_cycle(["s0", "s1", "win"], "A cycle."),
        FigureRow([curves, bars], "Two charts."),
        FigureRow([board, grid], "Two boards."),
        Table(["k", "square"], [[k, k * k] for k in range(60)], "A long table."),
    ]
    return Report("Sample", blocks, authors=["First Author", "Second Author"])


def build_wide_report():
    """Return a report whose names, tables and numbers are all wider than a page."""
    report = build_named_report([*FOREIGN_NAMES, "W" * 90, "очень длинное имя " * 5])
    names = [f"Состояние{index}" for index in range(30)]
    huge = F(7**300, 3**400)
    blocks = [
        tabulate_matrix(names, names, [[F(100, 3001)] * 30] * 30),
        Table(["", "value"], [["huge", huge]]),
        Paragraph(t"It is {Answer(huge)}."),
        Equation(t"x = {huge} + {Matrix([[F(100, 3001)] * 30] * 2)}"),
    ]
    return Report(report.title, [*report.blocks, *blocks])
