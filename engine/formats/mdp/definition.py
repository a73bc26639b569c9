"""A file's decision process, for any values of its parameters."""

from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from fractions import Fraction

from engine.errors import InputError, attach_filename, quote_text
from engine.formats.cells import load_text, split_text
from engine.formats.mdp.grid import GRID_KEYWORD, GridText, Scope
from engine.formats.mdp.table import TransitionTable
from engine.formats.parameters import extract_parameters
from engine.limits import STANDARD_LIMITS, Limits
from engine.linalg import NumberField
from engine.mdp import MDP
from engine.numbers import NumberInput
from engine.source import Source
from engine.symbolic.evaluation import parse_value
from engine.symbolic.tokens import normalize_name

# What users write in place of a built-in parameter, which would otherwise keep its default.
_LIKELY_NAMES = {
    **dict.fromkeys(("gamma", "discount", "discount_factor"), "gamma"),
    **dict.fromkeys(("slip", "noise"), "slip"),
    **dict.fromkeys(("step_reward", "living_reward", "step_cost"), "step_reward"),
}


class MDPDefinition:
    """The parameters of a file, and its grid or its table.

    Attributes
    ----------
    text : str
        The file's text, with normalized line endings.
    names : set of str
        The parameters on which the process depends.
    defaults : mapping
        The value of each parameter that is not defined by others, starting with γ.
    notes : list of str
        What was skipped or adjusted.
    """

    def __init__(self, source: Source, limits: Limits = STANDARD_LIMITS) -> None:
        self._filename = source.name
        with attach_filename(source.name):
            self.text, notes = load_text(source, limits)
            body, self._parameters = extract_parameters(self.text)
            self.body: GridText | TransitionTable
            if GRID_KEYWORD.match(body):
                self.body = GridText(body, self._parameters, limits)
            else:
                sheet = split_text(body, is_workbook=source.data is not None)
                self.body = TransitionTable(replace(sheet, notes=[]), self._parameters, limits)
            self._builtins = {"γ": Fraction(1), **self.body.builtin_parameters}
            self.names = self._parameters.collect_dependencies(["γ", *self.body.list_names()])
            self.notes = [*notes, *self.body.notes, *self._check_unused_names()]
            defaults, defined = self._parameters.defaults, self._parameters.assignments
            self.defaults = {
                name: value
                for name, value in (self._builtins | defaults).items()
                if name in self.names and (name in defaults or name not in defined)
            }

    def _check_unused_names(self) -> list[str]:
        notes = []
        for name, assignment in self._parameters.assignments.items():
            if name in self.names:
                continue
            message = f"The parameter {quote_text(name)} is not used."
            for likely_name in get_close_matches(name.lower(), _LIKELY_NAMES, 1, 0.8):
                if normalize_name(builtin := _LIKELY_NAMES[likely_name]) in self._builtins:
                    raise InputError(f"{message} Name it {builtin}.", assignment.line_number)
            notes.append(message)
        return notes

    def write_parameters(self, overrides: Mapping[str, NumberInput]) -> str:
        """Return the text with `overrides` in place of its definitions, or added to them."""
        values = {normalize_name(name): value for name, value in overrides.items()}
        lines = self.text.split("\n")
        for name, (text, line_number, offset) in reversed(self._parameters.assignments.items()):
            if name in values:
                line = lines[line_number - 1]
                lines[line_number - 1] = (
                    f"{line[:offset]}{values.pop(name)}{line[offset + len(text) :]}"
                )
        index = self.body.first_line_number - 1 if isinstance(self.body, GridText) else 0
        lines[index:index] = [f"{name.replace('γ', 'gamma')} = {x}" for name, x in values.items()]
        return "\n".join(lines)

    def resolve_parameters(self, overrides: Mapping[str, NumberInput]) -> Scope:
        """Return the value of each parameter that has one. `overrides` replace definitions."""
        values = {k: v for k, v in self._builtins.items() if k not in self._parameters.assignments}
        for name, text in overrides.items():
            if normalize_name(name) not in self.names:
                known = ", ".join(sorted(self.names))
                raise InputError(f"No parameter is called {quote_text(name)}. They are: {known}.")
            if not isinstance(value := parse_value(str(text)), Fraction):
                raise InputError(f"{name} must be a number; got {quote_text(str(text))}.")
            values[normalize_name(name)] = value
        scope = {}
        for name, resolved in self._parameters.select(self.names).evaluate(values).items():
            if not isinstance(resolved, Fraction):
                raise InputError(
                    f"{name} depends on {resolved.parameters[0]}, which has no value.",
                    self._parameters.assignments[name].line_number,
                )
            scope[name] = resolved
        return scope

    def build_mdp(self, overrides: Mapping[str, NumberInput], field: NumberField) -> MDP:
        with attach_filename(self._filename):
            return self.body.build_mdp(self.resolve_parameters(overrides), field)
