"""Matrices in other languages' syntax, as rows of cells: Python, MATLAB, R, LaTeX and JSON."""

import json
import math
import re
from collections.abc import Callable

from engine.errors import InputError
from engine.formats.splitting import split_line

# Each row is its offset in the text and its cells.
type PastedRows = list[tuple[int, list[str]]]

_PROMPT = r"(?:>{1,3}|(?:In |Out)\[\d+\]:)[ \t]*+"
_ASSIGNMENT = (
    rf"\s*+(?:(?:(?:{_PROMPT})?(?:import|from|library)\b.*|{_PROMPT}[\w.()]*)\n\s*+)*+"
    rf"(?:{_PROMPT})?(?:[\w.]++\s*+(?::?=|<-)\s*+)?"
)
_DIVISOR = r"(?:\s*+/\s*+(?P<divisor>\d++))?"
_BRACKETS = re.compile(
    rf"{_ASSIGNMENT}(?:[\w.]*(?:rray|atrix|ensor|Frame)\(\s*+)?(\[[\s\S]*\]|\{{[\s\S]*\}})"
    rf"(?:\s*+,\s*+dtype=[\w.'\"<]+)?[\s)]*+(?P<transpose>\.?'|\.T)?{_DIVISOR}[\s;]*+"
)
_MATLAB_REMARK = re.compile(r"(?<!\S)%+[ \t]*[^\W\d].*|\.\.\.[ \t]*\n(?=\s*[-\d.])")
_R_ARGUMENTS = r"(?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*+\))*+\))*+"
# Statements that name the states, or print the matrix. Any other might change it.
_R_NAMING = (
    rf"(?:[\s;]*+(?:library\(\w+\)|(?:(?:\w*names\([\w.]+\)|[\w.]+)\s*+(?:<-|=)\s*+)++"
    rf"(?:(?:c|list)\({_R_ARGUMENTS}\)|[\w.]++(?!\s*\())))*"
)
_R_CALL = re.compile(
    rf"(?P<before>{_R_NAMING}){_ASSIGNMENT}(?P<function>matrix|[rc]bind)"
    rf"\((?P<arguments>{_R_ARGUMENTS})\){_DIVISOR}(?P<after>{_R_NAMING})[\s;]*+(?:[\w.]++\s*+)?"
)
_R_STRING = re.compile(r"""["']([^"']*)["']""")
_R_BY_ROW = re.compile(r"(?:byrow\s*=|,)\s*(?:TRUE|T)\s*(?:,|$)")
_R_PRINTED_VECTOR = re.compile(rf"\s*+(?:{_PROMPT}.*\n\s*+)?\[1\] ")
_VECTOR = re.compile(
    rf"{_ASSIGNMENT}(?:c\(([^()]+)\)|(?:[\w.]*rray\()?\[([^\[\];]+)\](?:,\s*dtype=[^()]+)?\)?)[\s;]*+"
)
_R_VECTOR = re.compile(r"\bc\(((?:[^()]|\([^()]*\))*+)\)(?=\s*(?:,|$))")
_LATEX = re.compile(
    r"(?:[\s$]|\\[\[(]|\\left.|\\?\w++(?:\{\w\})?\s*+=)*+"
    r"(?:\\[dt]?frac\{?1\}?\{?(?P<divisor>\d++)\}?\s*+(?:\\left.\s*+)?)?"
    r"\\begin\{(?:\w*matrix\*?|array|tabular)\}(?:\{[lcr| ]*\})?(?P<body>[\s\S]*?)\\end\{[\w*]+\}"
    r"(?:[\s$.,]|\\[\])]|\\right.)*+"
)
_LATEX_REPLACEMENTS = (
    (r"\\(?:hline|[,;! ])|\$", ""),
    (r"\\(?:text|math)\w*\{([^{}]*)\}", r"\1"),
    (r"\{,\}", ","),
    (r"\\[dt]?frac\s*(?:\{(\d+)\}|(\d))\s*(?:\{(\d+)\}|(\d))", r"\1\2/\3\4"),
    (r"\\[dt]?frac\s*\{([^{}]*)\}\s*\{([^{}]*)\}", r"((\1)/(\2))"),
    (r"\\(?:cdot|times)", "*"),
    (r"\\|_\{?(\d+)\}?", r"\1"),
    (r"\{([^{}]*)\}", r"(\1)"),
)
_PYTHON_ONLY = re.compile(
    r'("(?:[^"\\]|\\.)*+"?)|(?<![\w.])(\d++(?=\s*:)|\d++/\d++|\.\d++)|,(?=\s*+[}\]])'
)
_FRACTION_CALL = re.compile(r"(?:[\w.]*\.)?(?:Fraction|Rational|F)\((\d+),\s*(\d+)\)")


def split_pasted_vector(text: str) -> list[str] | None:
    """Return the items of `text` if it is one vector, which may be wrapped over several lines."""
    if _R_PRINTED_VECTOR.match(text):
        return split_line(
            " ", " ".join(re.sub(r"(?m)^\s*\[\d+\]|^(?:Levels:|>).*", "", text).split())
        )
    if match := _VECTOR.fullmatch(text):
        return _split_entries(match[1] or match[2])
    return None


def split_pasted_matrix(text: str) -> PastedRows | None:
    """Return the rows of `text` if the whole of it is a literal in a known syntax."""
    adapters: tuple[Callable[[str], PastedRows | None], ...] = (
        _split_json,
        _split_brackets,
        _split_r_call,
        _split_latex,
    )
    return next(filter(None, (adapter(text) for adapter in adapters)), None)


def _split_entries(text: str) -> list[str]:
    text = _FRACTION_CALL.sub(r"\1/\2", " ".join(text.split())).strip(", ")
    # MATLAB and numpy's print separate entries by spaces, where a comma is a decimal mark.
    has_commas = "," in text and not re.fullmatch(r"\d+(,\d+)?( \d+(,\d+)?)+", text)
    return [cell.strip("'") for cell in split_line("," if has_commas else " ", text)]


def _split_brackets(text: str) -> PastedRows | None:
    """Split `[[.5, .5], [0, 1]]`, `{{.5, .5}, {0, 1}}` or `[.5 .5; 0 1]`."""
    text = _MATLAB_REMARK.sub(lambda match: " " * len(match[0]), text)
    if not (match := _BRACKETS.fullmatch(text)):
        return None
    body = match[1].replace("{", "[").replace("}", "]")
    is_nested = body.count("[") > 1
    pattern = re.compile(r"\[([^\[\]]*)\]" if is_nested else r"([^\[\];\n]+)")
    if pattern.sub("", body).strip("[],; \t\n"):
        return None
    row_matches = [row for row in pattern.finditer(body) if row[1].strip(", \t\n")]
    offsets = [match.start(1) + row.start() for row in row_matches]
    rows = _divide_entries([_split_entries(row[1]) for row in row_matches], match["divisor"])
    if match["transpose"]:
        return [(match.start(1), row) for row in _transpose(rows)]
    return list(zip(offsets, rows, strict=True))


def _split_r_call(text: str) -> PastedRows | None:
    """Split `matrix(c(...), nrow = 2)`, which fills by column unless `byrow`, or `rbind(...)`."""
    if not (match := _R_CALL.fullmatch(text)):
        return None
    arguments, _, dimnames = match["arguments"].partition("dimnames")
    vectors = [_split_entries(vector) for vector in _R_VECTOR.findall(arguments)]
    if match["function"] != "matrix":
        rows = vectors if len(vectors) == arguments.count("c(") else []
        names = re.findall(r"(\w+)\s*=\s*c\(", arguments)
        by_row = match["function"] == "rbind"
    elif len(vectors) == 1:
        entries, size = vectors[0], math.isqrt(len(vectors[0]))
        if size * size != len(entries) or not entries:
            raise InputError(f"The matrix has {len(entries)} entries, so it is not square.")
        rows = [entries[start : start + size] for start in range(0, len(entries), size)]
        names = _R_STRING.findall(dimnames)
        by_row = bool(_R_BY_ROW.search(_R_VECTOR.sub("", match["arguments"])))
    else:
        return None
    rows = _divide_entries(rows if by_row else _transpose(rows), match["divisor"])
    outer_names = _R_STRING.findall(match["before"] + match["after"])
    distinct_names = list(dict.fromkeys(outer_names))
    if len(distinct_names) == len(rows) and outer_names in (distinct_names, 2 * distinct_names):
        names = names or distinct_names
    if len(names) >= len(rows):
        header = names[len(rows) :] or names
        rows = [["", *header], *([name, *row] for name, row in zip(names, rows, strict=False))]
    return [(match.start("arguments"), row) for row in rows]


def _transpose(rows: list[list[str]]) -> list[list[str]]:
    if len(set(map(len, rows))) > 1:
        raise InputError("The vectors of the matrix have different lengths.")
    return list(map(list, zip(*rows, strict=True)))


def _divide_entries(rows: list[list[str]], divisor: str | None) -> list[list[str]]:
    if divisor is None:
        return rows
    return [[f"{x if x.isdecimal() else f'({x})'}/{divisor}" for x in row] for row in rows]


def _split_latex(text: str) -> PastedRows | None:
    if not (match := _LATEX.fullmatch(text)):
        return None
    rows, offset = [], match.start("body")
    for row in match["body"].split("\\\\"):
        line = re.sub(r"^\[[^\]]*\]", "", row)
        for pattern, replacement in _LATEX_REPLACEMENTS:
            line = re.sub(pattern, replacement, line)
        if line.strip():
            indent = len(row) - len(row.lstrip())
            cells = [cell.strip() for cell in line.split("&")]
            rows.append((offset + indent, _divide_entries([cells], match["divisor"])[0]))
        offset += len(row) + 2
    return rows


def _split_json(text: str) -> PastedRows | None:
    """Split `{from: {to: x}}`, `{"states": [...], "matrix": [[...]]}` or a list of records."""
    if not (match := re.match(rf"{_ASSIGNMENT}(?=(?:\[\s*)?\{{\s*(?:[\"']|\d+:))", text)):
        return None
    literal = text[match.end() :] if '"' in text else text[match.end() :].replace("'", '"')
    # Python also allows integer keys, fractions and trailing commas.
    literal = _PYTHON_ONLY.sub(lambda x: x[1] or (f'"{x[2]}"' if x[2] else " "), literal)
    try:
        content = json.loads(
            literal, parse_float=str, parse_int=str, object_pairs_hook=_create_unique_dict
        )
    except json.JSONDecodeError as error:
        line = text.count("\n", 0, match.end()) + error.lineno
        raise InputError(f"This is not valid JSON: {error.msg}.", line, error.colno) from None
    except RecursionError:
        raise InputError("The JSON is nested too deeply.") from None
    return [(match.end(), list(map(str, row))) for row in _tabulate_json(content)]


def _create_unique_dict(pairs: list[tuple[str, object]]) -> dict[str, object]:
    content = dict(pairs)
    if len(content) < len(pairs):
        raise InputError("A JSON object has the same key twice. Keep one of the two.")
    return content


def _tabulate_json(content: object) -> list[list[object]]:
    match content:
        case [dict() as first, *_]:
            records = [x for x in content if isinstance(x, dict) and x.keys() == first.keys()]
            if len(records) == len(content):
                return [list(first), *([record[key] for key in first] for record in records)]
        case {"states": list() as states, **others} if len(others) == 1:
            (rows,) = others.values()
            if (
                isinstance(rows, list)
                and all(isinstance(row, list) for row in rows)
                and len(rows) == len(states)
            ):
                return [
                    ["", *states],
                    *([name, *row] for name, row in zip(states, rows, strict=True)),
                ]
        case {"columns": list() as columns, "index": list() as index, "data": list() as rows}:
            if all(isinstance(row, list) for row in rows) and len(rows) == len(index):
                return [["", *columns], *([x, *row] for x, row in zip(index, rows, strict=True))]
        case dict() if all(isinstance(row, dict) for row in content.values()):
            return [
                ["from", "to", "weight"],
                *(
                    [source, target, weight]
                    for source, row in content.items()
                    for target, weight in (row or {source: "0"}).items()
                ),
            ]
    raise InputError(
        'A chain in JSON is {"a": {"b": 0.5, ...}, ...}, a list of rows, or an object with '
        '"states" and "matrix".'
    )
