"""OCR on pages of the statutes, judged by their own text layer."""

import re
import unicodedata
from collections import Counter
from importlib import import_module
from pathlib import Path

from measure import Bench, Command, run, table

pdfium = import_module("pypdfium2")
PAGES_PER_STATUTE = 5
DOTS_PER_INCH = 200
# Where in each fifth of a statute the page is taken.
SAMPLES = {"Developed on": 0.5, "Set aside": 0.2}


def words(text: str) -> Counter[str]:
    """Runs of letters and figures, and section signs. Raised figures count as plain ones."""
    text = re.sub(r"(?<=[^\W\d])-\n+(?=[^\W\d])|[\ufffe\x02]", "", text.replace("\r", ""))
    return Counter(re.findall(r"§|[^\W_]+", unicodedata.normalize("NFKC", text)))


def rasterise(bench: Bench, place: float, folder: Path) -> dict[Path, Counter[str]]:
    """Each picture with the words of its page. The names start with the languages, for Tesseract's sake."""
    folder.mkdir(parents=True)
    truth = {}
    for statute in sorted((bench.corpus / "statutes" / "docs").iterdir()):
        document = pdfium.PdfDocument(statute)
        for part in range(PAGES_PER_STATUTE):
            index = int((part + place) * len(document) / PAGES_PER_STATUTE)
            file = folder / f"pol+eng-{statute.stem}-{index + 1}.png"
            picture = document[index].render(scale=DOTS_PER_INCH / 72, grayscale=True).to_pil()
            picture.save(file, dpi=(DOTS_PER_INCH, DOTS_PER_INCH))
            truth[file] = words(document[index].get_textpage().get_text_range())
    return truth


def shares(truth: dict[Path, Counter[str]], out: Path) -> list[str]:
    wanted: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for file, own in truth.items():
        wanted += own
        found += own & words((out / f"{file.name}.md").read_text("utf-8"))
    return [f"{found.total() / wanted.total():.3f}", f"{found['§']} of {wanted['§']}"]


def compare(bench: Bench) -> None:
    rows = []
    for sample, place in SAMPLES.items():
        folder = bench.scratch / str(place)
        truth = rasterise(bench, place, folder / "pages")
        flags = ["--workers", "1", "--furniture", "keep", "--languages", "pol,eng"]
        commands: dict[str, Command] = {
            "Quire": [bench.quire, "convert", *flags, "--out", folder / "Quire", *truth],
            "Tesseract alone": bench.peer("tesseract", folder / "Tesseract alone", truth),
        }
        for engine, command in commands.items():
            cost = run(command)
            figures = [f"{cost.cpu_seconds / len(truth):.2f}", f"{cost.peak_megabytes:.0f}"]
            rows.append([sample, engine, *shares(truth, folder / engine), *figures])
    table(["Pages", "Engine", "Words right", "`§` right", "CPU s a page", "Peak MB"], rows)
