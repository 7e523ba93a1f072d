"""Edit the XML of one sheet of an xlsx file. Saving through openpyxl would drop charts and the values of formulas."""

import posixpath
import re
import zipfile
from pathlib import Path
from typing import cast
from xml.dom import minidom
from xml.etree import ElementTree

from icl.readers.cells import TableLayout
from icl.utils.errors import InputError
from icl.writers.edits import Edits


def write_workbook(source: Path, target: Path, layout: TableLayout, column_index: int, edits: Edits) -> None:
    """A removed row is emptied, since moving the rows below it would break references to them."""
    if source.suffix.lower() not in (".xlsx", ".xlsm"):
        raise InputError(f"Cannot write {source.suffix} files. Save {source} as xlsx or CSV, and apply to that.")
    with zipfile.ZipFile(source) as archive, zipfile.ZipFile(target, "w") as output:
        sheet_path = _find_sheet(archive, layout.grid_name)
        sheet = _Sheet(archive.read(sheet_path), column_index)
        lines = layout.lines.line
        examples = {name: sheet.find_cell(lines[row]).cloneNode(True) for name, row in edits.examples.items()}
        for row, name in edits.labels.items():
            sheet.set_label(lines[row], name, examples.get(name))
        for row in edits.removed:
            sheet.clear_row(lines[row])
        for member in archive.infolist():
            content = sheet.document.toxml("utf-8") if member.filename == sheet_path else archive.read(member)
            output.writestr(member, content)


def _find_sheet(archive: zipfile.ZipFile, name: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    attributes = next(sheet.attrib for sheet in sheets if sheet.get("name") == name)
    relation_id = next(value for key, value in attributes.items() if key.endswith("}id"))
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    path = next(relation.attrib["Target"] for relation in relations if relation.get("Id") == relation_id)
    return posixpath.normpath(posixpath.join("/xl", path)).lstrip("/")


class _Sheet:
    """minidom keeps the namespace declarations that Excel needs, and ElementTree does not."""

    def __init__(self, content: bytes, column_index: int) -> None:
        self.document = minidom.parseString(content)
        self.column = _format_column(column_index)
        self.rows = {row.getAttribute("r"): row for row in self.document.getElementsByTagNameNS("*", "row")}
        if "" in self.rows:
            raise InputError("The workbook's rows are not numbered. Save it again from a spreadsheet program.")

    def find_cell(self, line: int) -> minidom.Element:
        """The label's cell, which is created if it is blank."""
        row, following = self.rows[str(line)], None
        for cell in row.getElementsByTagNameNS("*", "c"):
            column = re.sub(r"\d", "", cell.getAttribute("r"))
            if column == self.column:
                return cell
            if following is None and (len(column), column) > (len(self.column), self.column):
                following = cell
        cell = self._create_element(row, "c")
        cell.setAttribute("r", f"{self.column}{line}")
        row.insertBefore(cell, following)
        return cell

    def set_label(self, line: int, name: str, example: minidom.Element | None) -> None:
        cell = self.find_cell(line)
        self._remove_content(cell, line)
        if example and not example.getElementsByTagNameNS("*", "f"):  # a number stays a number
            cell.setAttribute("t", example.getAttribute("t") or "n")
            for child in example.childNodes:
                cell.appendChild(cast(minidom.Element, child.cloneNode(True)))
        else:
            cell.setAttribute("t", "inlineStr")
            text = cell.appendChild(self._create_element(cell, "is")).appendChild(self._create_element(cell, "t"))
            text.appendChild(self.document.createTextNode(name))

    def clear_row(self, line: int) -> None:
        self._remove_content(self.rows[str(line)], line)

    def _remove_content(self, element: minidom.Element, line: int) -> None:
        if element.getElementsByTagNameNS("*", "f"):
            raise InputError(f"The change to line {line} would delete a formula. Replace the formulas by their values.")
        for child in list(element.childNodes):
            element.removeChild(child)

    def _create_element(self, parent: minidom.Element, name: str) -> minidom.Element:
        return self.document.createElementNS(parent.namespaceURI, f"{parent.prefix}:{name}" if parent.prefix else name)


def _format_column(index: int) -> str:
    quotient, remainder = divmod(index, 26)
    return (_format_column(quotient - 1) if quotient else "") + chr(ord("A") + remainder)
