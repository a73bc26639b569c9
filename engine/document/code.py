"""Python source from a template, in which users' text can only be a literal."""

from string.templatelib import Template

from engine.document.blocks import Code


def format_code(code: Code) -> str:
    """Return the source, with each interpolation as a literal. A nested template is source."""
    return "".join(
        part if isinstance(part, str) else _format_literal(part.value) for part in code.template
    )


def _format_literal(value: object) -> str:
    if isinstance(value, Template):
        return format_code(Code(value))
    if isinstance(value, str) and "\n" in value:
        # Both quotes are prefixed so that repr always escapes the single ones.
        lines = (repr(f"'\"{line}")[4:-1] for line in value.split("\n"))
        return "'''\\\n" + "\n".join(lines) + "'''"
    return repr(value)
