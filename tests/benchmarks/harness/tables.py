"""Markdown tables, printed a row at a time."""


def format_significant(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def format_milliseconds(seconds):
    return format_significant(seconds * 1000)


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(title, *columns):
    print(f"\n## {title}\n")
    print_row(*columns)
    print_row("---", *["--:"] * (len(columns) - 1))
