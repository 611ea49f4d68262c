"""The public benchmarks' own measures, each from a truth folder and the Markdown found for every document."""

import html
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from statistics import fmean, harmonic_mean
from typing import Any
from xml.etree import ElementTree

from markdown_tables import Cell, Grid, grid, one_line, pipes_to_html, tables

apted, fuzzysearch, rapidfuzz = map(import_module, ("apted", "fuzzysearch", "rapidfuzz"))
Texts = dict[str, str]


@dataclass
class Tree:
    name: object
    text: str = ""
    children: list["Tree"] = field(default_factory=list)

    def size(self) -> int:
        return 1 + sum(child.size() for child in self.children)


def edit_distance(first: Tree, second: Tree) -> float:
    costs = apted.Config()
    by_text = rapidfuzz.distance.Levenshtein.normalized_distance
    costs.valuecls = float
    costs.rename = lambda a, b: by_text(a.text, b.text) if a.name == b.name else 1.0
    return float(apted.APTED(first, second, costs).compute_edit_distance())


def cells_tree(markdown: str) -> Tree:
    def row(cells: list[Cell]) -> Tree:
        return Tree("row", children=[Tree((cell.row_span, cell.column_span), cell.text) for cell in cells])

    return Tree("page", children=[Tree("table", children=list(map(row, table))) for table in tables(markdown)])


def sections_tree(markdown: str) -> Tree:
    page = section = Tree("page")
    for index, part in enumerate(re.split(r"(?m)^#{1,6}[ \t]+(.*)$", markdown)):
        if index % 2:
            page.children.append(section := Tree("heading", one_line(part)))
        elif part.strip():
            section.children.append(Tree("text", one_line(part)))
    return page


def dp_bench(truth: Path, texts: Texts) -> dict[str, float]:
    pages = []
    for name, text in texts.items():
        wanted, found = pipes_to_html((truth / f"{name}.md").read_text("utf-8")), pipes_to_html(text)
        page = {"NID": rapidfuzz.distance.Indel.normalized_similarity(one_line(wanted), one_line(found))}
        if (a := cells_tree(wanted)).children:
            b = cells_tree(found)
            page["TEDS"] = max(0, 1 - edit_distance(a, b) / (max(a.size(), b.size()) - 1))
        a, b = sections_tree(wanted), sections_tree(found)
        has_headings = [any(child.name == "heading" for child in tree.children) for tree in (a, b)]
        if has_headings[0]:
            page["MHS"] = max(0, 1 - edit_distance(a, b) / max(a.size(), b.size())) * has_headings[1]
        pages.append({"overall": fmean(page.values()), **page})
    measures = ("overall", "NID", "TEDS", "MHS")
    return {f"dp-bench {name}": fmean(page[name] for page in pages if name in page) for name in measures}


def neighbours(grids: list[Grid]) -> Counter[tuple[str, str, str]]:
    """Each filled cell's letters and digits, with those of the next filled cell across and down."""
    pairs = set()
    for cells in grids:
        for direction, axis in (("across", 0), ("down", 1)):
            last: dict[int, Cell] = {}
            for at in sorted(at for at, cell in cells.items() if cell.text):
                line, cell = at[axis], cells[at]
                if last.get(line, cell) is not cell:
                    pairs.add((last[line], cell, direction))
                last[line] = cell

    def key(cell: Cell) -> str:
        return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", cell.text))).upper()

    return Counter((key(a), key(b), direction) for a, b, direction in pairs)


def icdar_grids(file: Path) -> Iterator[Grid]:
    for table in ElementTree.parse(file).iter("table"):
        cells: Grid = {}
        for region in table.iter("region"):
            for element in region.iter("cell"):
                spans = []
                for axis in ("row", "col"):
                    offset, first = int(region.get(f"{axis}-increment", 0)), int(element.get(f"start-{axis}", 0))
                    spans.append(range(offset + first, offset + int(element.get(f"end-{axis}", first)) + 1))
                cell = Cell(one_line(element.findtext("content", "")))
                cells |= {(y, x): cell for y in spans[0] for x in spans[1]}
        yield cells


def icdar(truth: Path, texts: Texts) -> dict[str, float]:
    documents = []
    for name, text in texts.items():
        found = neighbours(list(map(grid, tables(text))))
        readings = []
        # A document named ...a has a second accepted reading, ...b.
        for file in truth.glob(f"{name.removesuffix('a')}*-str.xml"):
            wanted = neighbours(list(icdar_grids(file)))
            right = (found & wanted).total()
            readings.append([right / max(found.total(), 1), right / max(wanted.total(), 1)])
        documents.append(max(readings, key=harmonic_mean))
    return {"icdar2013 F1": harmonic_mean([fmean(column) for column in zip(*documents, strict=True)])}


def normal(text: str) -> str:
    text = re.sub(r"\*\*|__|</?[bi]>", "", text)
    text = re.sub(r"([*_])(.*?)\1", r"\2", text)
    for fancy, simple in (("‘’‚", "'"), ("“”„", '"'), ("–—‑‒−", "-"), ("µ", "μ")):
        text = re.sub(f"[{fancy}]", simple, text)
    return unicodedata.normalize("NFC", one_line(text))


def table_fact_holds(fact: dict[str, Any], text: str) -> bool:
    def reads(cell: Cell, wanted: str) -> bool:
        least = max(0.5, 1 - fact.get("max_diffs", 0) / len(normal(wanted)))
        return bool(rapidfuzz.distance.Indel.normalized_similarity(normal(wanted), normal(cell.text)) >= least)

    def stands(cells: Grid, cell: Cell, relation: str) -> Iterator[Cell]:
        vertical = relation in ("up", "down", "top_heading")
        step = 1 if relation in ("down", "right") else -1
        for y, x in (at for at, other in cells.items() if other is cell):
            line = sorted(((b - y + a - x) * step, b, a) for b, a in cells if (a == x if vertical else b == y))
            beyond = [cells[b, a] for distance, b, a in line if distance > 0 and cells[b, a] is not cell]
            headers = [other for other in beyond if other.is_header] or beyond[-1:]
            yield from headers if relation.endswith("heading") else beyond[:1]

    relations = [name for name in ("up", "down", "left", "right", "top_heading", "left_heading") if fact.get(name)]
    return any(
        all(any(reads(other, fact[relation]) for other in stands(cells, cell, relation)) for relation in relations)
        for cells in map(grid, tables(text))
        for cell in cells.values()
        if reads(cell, fact["cell"])
    )


def fact_holds(fact: dict[str, Any], text: str) -> bool:
    if fact["type"] == "table":
        return table_fact_holds(fact, text)
    text, errors = normal(text), fact.get("max_diffs", 0)
    if fact["type"] == "order":
        before, after = (
            [match.start for match in fuzzysearch.find_near_matches(normal(fact[side]), text, max_l_dist=errors)]
            for side in ("before", "after")
        )
        return bool(before and after and min(before) < max(after))
    wanted, head, tail = normal(fact["text"]), fact.get("first_n") or 0, fact.get("last_n") or 0
    if head or tail:
        text = text[:head] + text[len(text) - tail :]
    if not fact.get("case_sensitive", True):
        wanted, text = wanted.lower(), text.lower()
    is_there = rapidfuzz.fuzz.partial_ratio(wanted, text) >= 100 * (1 - errors / len(wanted))
    return bool(is_there == (fact["type"] == "present"))


def olmocr(truth: Path, texts: Texts) -> dict[str, float]:
    facts = [json.loads(line) for line in (truth / "dataset.jsonl").read_bytes().splitlines() if line.strip()]
    held = [fact_holds(fact, texts[Path(fact["pdf"]).stem]) for fact in facts if fact["type"] != "math"]
    return {"olmOCR facts": fmean(held)}


def character_accuracy(truth: Path, texts: Texts) -> float:
    """One less the share of edits, against ALTO transcriptions, with markup gone and broken words joined."""

    def letters(text: str) -> str:
        text = re.sub(r"(?m)^#+ |^```.*|^\|[-| ]+\|$|^\| | \|$| \|(?= )|</?t(able|[rdh])\b[^>]*>", " ", text)
        return one_line(re.sub(r"(?<=\w)[-¬] *\n\s*|\\(?=\W)", "", html.unescape(text)))

    def accuracy(name: str, text: str) -> float:
        lines = ElementTree.parse(truth / f"{name}.xml").iterfind(".//{*}String")
        wanted = letters("\n".join(line.get("CONTENT", "") for line in lines))
        return max(0.0, 1 - float(rapidfuzz.distance.Levenshtein.distance(wanted, letters(text))) / len(wanted))

    return fmean(accuracy(name, text) for name, text in texts.items())


BY_SET: dict[str, Callable[[Path, Texts], dict[str, float]]] = {
    "dp-bench": dp_bench,
    "icdar2013": icdar,
    "olmocr-sample": olmocr,
}
