"""Linear systems solved by substitution, one unknown at a time, with every step written out."""

from collections.abc import Callable, Generator, Mapping
from fractions import Fraction
from string.templatelib import Template
from typing import NamedTuple

from engine.document.blocks import Answer, Block, EquationSystem, Inline, Paragraph, Value
from engine.document.phrases import linear_combination, sum_terms
from engine.symbolic.rational import Exact

_MAX_FORMULA_TERMS = 24
_MAX_TOTAL_TERMS = 120
_MAX_UNSIMPLIFIED_TERMS = 6
_MAX_TERMS = 9


class LinearEquation(NamedTuple):
    """The equation `scale · x = constant + Σ terms[k] · x[k]`, for some unknown x."""

    constant: Exact
    terms: Mapping[int, Exact]
    scale: Exact = Fraction(1)

    @property
    def term_count(self) -> int:
        return len(self.terms) + bool(self.constant)

    def substitute(self, solutions: Mapping[int, LinearEquation]) -> LinearEquation:
        """Replace the unknowns in `solutions`, whose equations have scale 1."""
        constant = self.constant
        terms = {index: value for index, value in self.terms.items() if index not in solutions}
        for index in self.terms.keys() & solutions.keys():
            constant += self.terms[index] * solutions[index].constant
            for other, coefficient in solutions[index].terms.items():
                terms[other] = terms.get(other, 0) + self.terms[index] * coefficient
        return LinearEquation(constant, dict(sorted(terms.items())), self.scale)

    def collect(self, unknown: int) -> LinearEquation:
        """Move the term in the equation's own unknown to the left."""
        terms = {index: value for index, value in self.terms.items() if index != unknown}
        return LinearEquation(self.constant, terms, self.scale - self.terms.get(unknown, 0))

    def normalize(self) -> LinearEquation:
        """Divide by the scale."""
        terms = {index: value / self.scale for index, value in self.terms.items()}
        return LinearEquation(self.constant / self.scale, terms)


def count_terms(value: object) -> int:
    """Return the number of terms of a rational function, and 0 for any other value."""
    return getattr(value, "term_count", 0)


def is_too_long(*values: object) -> bool:
    """Return whether formulas have more terms, alone or together, than a reader could follow."""
    term_counts = list(map(count_terms, values))
    return max(term_counts) > _MAX_FORMULA_TERMS or sum(term_counts) > _MAX_TOTAL_TERMS


class EquationWriter(NamedTuple):
    """Typesets equations. `get_symbol` names an unknown, and `display` converts a coefficient."""

    get_symbol: Callable[[int], Template]
    display: Callable[[Exact], Value]

    def format_left(self, unknown: int, equation: LinearEquation) -> Template:
        return linear_combination([(self.display(equation.scale), self.get_symbol(unknown))])

    def format_right(
        self, equation: LinearEquation, solutions: Mapping[int, LinearEquation] = frozendict()
    ) -> Template:
        """Write the right side, with `solutions` in place of their unknowns but unsimplified."""

        def format_term(index: int, coefficient: Exact) -> Inline:
            factor = self.display(coefficient)
            if index not in solutions:
                return linear_combination([(factor, self.get_symbol(index))])
            solution = self.format_right(solutions[index])
            return solution if factor == 1 else t"{factor} · {solution}"

        constants = [self.display(equation.constant)] if equation.constant else []
        terms = (format_term(*term) for term in equation.terms.items())
        return sum_terms(
            (term for part in (constants, terms) for term in part), max_count=_MAX_TERMS
        )

    def format_equation(self, unknown: int, equation: LinearEquation) -> Template:
        return t"{self.format_left(unknown, equation)} = {self.format_right(equation)}"

    def format_system(self, equations: Mapping[int, LinearEquation]) -> EquationSystem:
        return EquationSystem([self.format_equation(*item) for item in equations.items()])

    def format_substitution(
        self, unknown: int, equation: LinearEquation, solutions: Mapping[int, LinearEquation]
    ) -> Template:
        """Write an equation with `solutions` substituted, and then simplified."""
        result = equation.substitute(solutions)
        sizes = (solutions[k].term_count if k in solutions else 1 for k in equation.terms)
        is_copy = equation.term_count == 1 and list(equation.terms.values()) == [1]
        if is_copy or sum(sizes) + bool(equation.constant) > _MAX_UNSIMPLIFIED_TERMS:
            return self.format_equation(unknown, result)
        left, middle = self.format_left(unknown, equation), self.format_right(equation, solutions)
        return t"{left} = {middle} = {self.format_right(result)}"


def derive_solution(
    writer: EquationWriter,
    equations: Mapping[int, LinearEquation],
    last_unknown: int | None = None,
    *,
    answer: Value | None = None,
    solves_all: bool = False,
) -> Generator[Block, None, dict[int, LinearEquation] | None]:
    """Eliminate the unknowns, `last_unknown` last, and with `solves_all` substitute back.

    `answer` is the value of `last_unknown`, to be emphasised. An unknown that has no equation stays
    in the solutions. Return the solutions, or None if the formulas became too long to write out.
    """
    remaining, solutions = dict(equations), dict[int, LinearEquation]()
    while remaining:
        unknown = min(remaining, key=lambda k: (k == last_unknown, _count_fill(remaining, k), -k))
        equation, symbol = remaining.pop(unknown), writer.get_symbol(unknown)
        collected = equation.collect(unknown)
        solutions[unknown] = solution = collected.normalize()
        if is_too_long(solution.constant, *solution.terms.values()):
            yield Paragraph(t"The remaining steps are alike, with formulas too long to print.")
            return None
        lines = [writer.format_equation(unknown, solution)]
        if is_final := answer is not None and not remaining:
            lines = [t"{symbol} = {Answer(answer)}"]
        if unknown in equation.terms and collected.scale != 1:
            lines.insert(0, writer.format_equation(unknown, collected))
        if (needs_solving := equation != solution) or is_final:
            yield Paragraph(t"Solve for ${symbol}$:" if needs_solving else t"The result is")
            yield EquationSystem(lines)
        if dependents := [index for index, other in remaining.items() if unknown in other.terms]:
            replacement = {unknown: solution}
            yield Paragraph(t"Substitute for ${symbol}$:")
            yield EquationSystem(
                [writer.format_substitution(k, remaining[k], replacement) for k in dependents]
            )
            remaining |= {k: remaining[k].substitute(replacement) for k in dependents}
    if solves_all:
        lines = []
        for unknown, solution in reversed(list(solutions.items())):
            if solution.terms.keys() & solutions.keys():
                lines.append(writer.format_substitution(unknown, solution, solutions))
                solutions[unknown] = solution.substitute(solutions)
        if lines:
            yield Paragraph(t"Substitute back:")
            yield EquationSystem(lines)
    return solutions


def _count_fill(equations: Mapping[int, LinearEquation], unknown: int) -> int:
    """Return Markowitz's bound on the terms that eliminating `unknown` creates."""
    dependent_count = sum(unknown in other.terms for k, other in equations.items() if k != unknown)
    return dependent_count * len(equations[unknown].terms.keys() - {unknown})
