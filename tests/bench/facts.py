"""Judges a whole document's Markdown on facts about it, and its chunks on exam questions."""

import html
import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from markdown_tables import one_line, tables

Record = dict[str, Any]
NOTE_MARK = re.compile(r"\[\^[^]]*]|[⁰¹²³⁴-⁹]+[)⁾]")
ESCAPED = re.compile(r"\\([^\w\s]|_)", re.ASCII)
STEM_LENGTH = 6  # Letters. It stands in for a Polish stemmer.
BM25_K1 = 1.2
BM25_B = 0.75


def as_shown(markdown: str) -> str:
    return one_line(html.unescape(ESCAPED.sub(r"\1", markdown.replace("**", ""))))


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", NOTE_MARK.sub("", text)).lower()


def skeleton(text: str) -> str:
    """Only the letters and digits, so that spacing and hyphenation do not count."""
    return "".join(filter(str.isalnum, folded(text)))


def mentions(heading: str, name: str) -> bool:
    """Whether the heading has the name in it. A number must be there whole, and with its section sign."""
    pattern = r"[\W_]*".join(skeleton(name))
    if name.startswith("§"):
        pattern = r"§\W*" + pattern
    if name[-1].isdigit():
        pattern += "(?![a-z0-9])"
    return re.search("(?<![0-9])" + pattern, folded(heading)) is not None


@dataclass
class Section:
    path: dict[int, str]
    """Headings by level, outermost first."""
    lines: list[str] = field(default_factory=list)


def sections(markdown: str) -> list[Section]:
    found = [Section({})]
    fenced = False
    for line in markdown.split("\n"):
        if line.lstrip().startswith("```"):
            fenced = not fenced
        marks, space, title = line.partition(" ")
        if space and set(marks) == {"#"} and not fenced:
            outer = {level: heading for level, heading in found[-1].path.items() if level < len(marks)}
            found.append(Section(outer | {len(marks): as_shown(title)}))
        found[-1].lines.append(line)
    return found


class Converted:
    def __init__(self, markdown: str) -> None:
        self.text = as_shown(markdown)
        self.sections = [
            (list(section.path.values()), skeleton(as_shown("\n".join(section.lines))))
            for section in sections(markdown)
        ]
        self.headings = {heading for path, _ in self.sections for heading in path}
        cells = ([as_shown(cell.text) for cell in row] for table in tables(markdown) for row in table)
        self.rows = [list(filter(None, row)) for row in cells]

    def bears_out(self, fact: Record) -> bool:
        kind: str = fact["kind"]
        value = fact["value"]
        if kind == "under":
            return self.has_under(value, fact["path"], fact["maybe"])
        if kind in ("contains", "absent"):
            return (value in self.text) == (kind == "contains")
        if kind in ("heading", "not_heading"):
            return (value in self.headings) == (kind == "heading")
        if kind == "order":
            return self.has_in_order(value)
        if kind == "row":
            return value in self.rows
        raise ValueError(f"no such kind of fact: {kind}")

    def has_in_order(self, phrases: Sequence[str]) -> bool:
        rest = self.text
        for phrase in phrases:
            _, found, rest = rest.partition(phrase)
            if not found:
                return False
        return True

    def has_under(self, phrase: str, required: Sequence[str], allowed: Sequence[str]) -> bool:
        """Whether the phrase first occurs under the required headings, in order, and only allowed ones besides."""
        sought = skeleton(phrase)
        path = next((path for path, words in self.sections if sought in words), None)
        if path is None:
            return False
        met = 0
        for heading in path:
            swallows_phrase = sought in skeleton(heading)
            if met < len(required) and mentions(heading, required[met]) and not swallows_phrase:
                met += 1
            elif not any(mentions(heading, name) or skeleton(heading) in skeleton(name) for name in allowed):
                return False
        return met == len(required)


def stems(text: str) -> list[str]:
    return [word[:STEM_LENGTH] for word in re.findall(r"\w+", text.lower())]


class Search:
    """BM25 over the chunks' `embed_text`."""

    def __init__(self, chunks: Sequence[Record]) -> None:
        self.chunks = chunks
        texts = [stems(chunk["embed_text"]) for chunk in chunks]
        mean_length = sum(map(len, texts)) / len(texts)
        self.postings: dict[str, dict[int, float]] = defaultdict(dict)
        for index, text in enumerate(texts):
            saturation = BM25_K1 * (1 - BM25_B + BM25_B * len(text) / mean_length)
            for stem, count in Counter(text).items():
                self.postings[stem][index] = count / (count + saturation)

    def best(self, question: str) -> Record:
        scores = [0.0] * len(self.chunks)
        for stem in sorted(set(stems(question))):
            posting = self.postings.get(stem, {})
            rarity = math.log((len(self.chunks) + 1) / (len(posting) + 0.5))
            for index, weight in posting.items():
                scores[index] += rarity * weight
        return self.chunks[scores.index(max(scores))]


def answers(chunk: Record, question: Record) -> bool:
    return skeleton(question["passage"]) in skeleton(chunk["text"])


def cites(chunk: Record, question: Record) -> bool:
    """Whether the chunk has the answer, under the right article and no other."""
    articles = [heading for heading in chunk["heading_path"] if heading.startswith("Art")]
    return answers(chunk, question) and [mentions(article, question["article"]) for article in articles] == [True]
