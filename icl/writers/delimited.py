"""Edit a CSV or TSV file as text, so that its other bytes stay as they are."""

import io
import re
from pathlib import Path

from icl.readers.cells import TableLayout
from icl.readers.formats import decode_text
from icl.utils.errors import InputError
from icl.utils.spreadsheet import escape_formula
from icl.writers.edits import Edits


def write_delimited(
    source: Path, target: Path, layout: TableLayout, column_index: int, edits: Edits, encoding: str
) -> None:
    if formulas := [name for name in set(edits.labels) - set(edits.examples) if escape_formula(name) != name]:
        raise InputError(f"A spreadsheet would run the new class {formulas[0]!r} as a formula. Rename it.")
    text, used_encoding = decode_text(source, encoding)
    lines = io.StringIO(text, newline="").readlines()

    def match_label(row: int) -> re.Match[str]:
        first_line, last_line = layout.lines.loc[row]
        return _match_field("".join(lines[first_line - 1 : last_line]), layout.grid_name, column_index)

    example_fields = {name: match_label(row)[1] for name, row in edits.examples.items()}
    records = dict.fromkeys(edits.removed, "")
    for row, name in edits.labels.items():
        match = match_label(row)
        field = example_fields.get(name) or _quote_field(name, layout.grid_name, match[1])
        records[row] = match.string[: match.start(1)] + field + match.string[match.end(1) :]
    for row, record in records.items():
        first_line, last_line = layout.lines.loc[row]
        lines[first_line - 1 : last_line] = [record] + [""] * (last_line - first_line)

    codec, original = used_encoding.codec_info, source.read_bytes()
    encoded_text = codec.encode(text)[0]
    if not original.endswith(encoded_text):
        raise InputError(f"Writing {source} as {used_encoding.name} would change other bytes. Save it as CSV UTF-8.")
    try:
        target.write_bytes(original.removesuffix(encoded_text) + codec.encode("".join(lines))[0])  # after its BOM
    except UnicodeEncodeError as error:
        character = error.object[error.start]
        raise InputError(f"{used_encoding.name} cannot hold {character!r}. Save {source} as CSV UTF-8.") from error


def _match_field(record: str, separator: str, index: int) -> re.Match[str]:
    escaped = re.escape(separator)
    field = rf'(?>"(?:[^"]|"")*+"|[^{escaped}\r\n]*)'
    match = re.match(rf"(?: *+{field}{escaped}){{{index}}} *+({field})", record)
    assert match
    return match


def _quote_field(value: str, separator: str, replaced_field: str) -> str:
    """Quote it if it needs that, or if the file quotes fields that do not."""
    special = set(f'{separator}"\r\n')
    quotes_all = replaced_field.startswith('"') and not set(replaced_field[1:-1]) & special
    return '"' + value.replace('"', '""') + '"' if quotes_all or set(value) & special else value
