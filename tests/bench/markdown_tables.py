"""The tables in a Markdown text, whether written with pipes or as HTML."""

import html
import re
from dataclasses import dataclass
from importlib import import_module
from itertools import groupby

lxml_html = import_module("lxml.html")


@dataclass(frozen=True, eq=False)
class Cell:
    text: str
    row_span: int = 1
    column_span: int = 1
    is_header: bool = False


Table = list[list[Cell]]
Grid = dict[tuple[int, int], Cell]


def one_line(text: str) -> str:
    return " ".join(text.split())


def pipes_to_html(markdown: str) -> str:
    def row(line: str, tag: str) -> str:
        cells = re.split(r"(?<!\\)\|", line.strip())[1:-1]
        texts = (html.escape(cell.strip().replace("\\|", "|")) for cell in cells)
        return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"

    out = []
    for has_pipes, group in groupby(markdown.split("\n"), lambda line: line.startswith("|")):
        lines = list(group)
        if has_pipes and len(lines) > 1 and re.fullmatch(r"[-|: ]+", lines[1]):
            header = row(lines[0], "th") if lines[0].strip("| ") or len(lines) == 2 else ""
            lines = ["<table>" + header + "".join(row(line, "td") for line in lines[2:]) + "</table>"]
        out += lines
    return "\n".join(out)


def tables(markdown: str) -> list[Table]:
    found = []
    for source in re.findall(r"<table.*?</table>", pipes_to_html(markdown), re.DOTALL):
        tree = lxml_html.fromstring(re.sub(r"<br ?/?>", " ", source))
        found.append(
            [
                [
                    Cell(one_line(c.text_content()), int(c.get("rowspan", 1)), int(c.get("colspan", 1)), c.tag == "th")
                    for c in row.xpath("td|th")
                ]
                for row in tree.iter("tr")
            ]
        )
    return found


def grid(table: Table) -> Grid:
    """Each row and column, with the cell that covers it."""
    covered: Grid = {}
    for y, row in enumerate(table):
        x = 0
        for cell in row:
            while (y, x) in covered:
                x += 1
            covered |= {(y + dy, x + dx): cell for dy in range(cell.row_span) for dx in range(cell.column_span)}
    return covered
