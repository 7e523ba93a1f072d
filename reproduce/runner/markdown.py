"""Tables as Markdown that is also aligned in a terminal."""

import pandas as pd


def format_table(table: pd.DataFrame) -> str:
    cells = table.astype(object).fillna("").astype(str)
    return cells.to_markdown(index=False, tablefmt="github", disable_numparse=True)


def format_number(value: float, spec: str = ".2f") -> str:
    return "" if pd.isna(value) else format(value, spec)


def format_mean(mean: float, standard_deviation: float, spec: str = ".2f") -> str:
    return format_number(mean, spec) + ("" if pd.isna(standard_deviation) else f" ± {standard_deviation:{spec}}")


def format_percent(fraction: float) -> str:
    return f"{100 * fraction:g}%"


def join_paragraphs(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))
