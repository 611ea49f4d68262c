"""Quality, cost and scaling on scans, and what the table model adds."""

import json
import sys
from importlib import import_module
from pathlib import Path

import polish_pages
import scores
from measure import Bench, Command, cost_table, run, table
from pdf_parts import documents

pdfium, rapidfuzz = import_module("pypdfium2"), import_module("rapidfuzz")


def markdown(out: Path, files: list[Path]) -> dict[str, str]:
    return {file.stem: (out / f"{file.name}.md").read_text("utf-8") for file in files}


def polish(bench: Bench) -> None:
    truth, rows = " ".join(polish_pages.TEXT.split()), []
    for way, scan in polish_pages.WAYS.items():
        for face in polish_pages.FACES:
            scan(polish_pages.printed(face)).save(file := bench.scratch / "page.png", compress_level=1)
            run([bench.quire, "convert", "--languages", "pol,eng", "--to", "pages", "--out", bench.scratch, file])
            page = json.loads((bench.scratch / "page.png.pages.jsonl").read_text("utf-8"))
            text = " ".join(page["text"].replace("\\", "").replace("# ", "").split())
            edits = rapidfuzz.distance.Levenshtein.editops(truth, text)
            lost = sum(edit.tag != "insert" and not truth[edit.src_pos].isascii() for edit in edits)
            recall = 1 - lost / sum(not letter.isascii() for letter in truth)
            doubts = ", ".join(page.get("doubts", []))
            rows.append([way, face, f"{len(edits) / len(truth):.2%}", f"{recall:.1%}", f"{page['quality']}", doubts])
    table(["Page", "Face", "Character errors", "Diacritic recall", "Quality", "Doubts"], rows)


def archive(bench: Bench) -> None:
    """Each file's name starts with its language."""
    files = documents(bench, "ehri-scans")
    cpu = {"Quire": 0.0, "Tesseract": 0.0}
    for language in sorted({file.name[:3] for file in files}):
        own, out = [file for file in files if file.name.startswith(language)], bench.scratch / "Quire"
        flags = ["--workers", "1", "--furniture", "keep", "--languages", language]
        cpu["Quire"] += run([bench.quire, "convert", *flags, "--out", out, *own]).cpu_seconds
        cpu["Tesseract"] += run(bench.peer("tesseract", bench.scratch / "Tesseract", own)).cpu_seconds
    truth = bench.corpus / "pdf/ehri-scans/truth"
    rows = (
        [
            name,
            f"{scores.character_accuracy(truth, markdown(bench.scratch / name, files)):.3f}",
            f"{s / len(files):.2f}",
        ]
        for name, s in cpu.items()
    )
    table(["Engine", "Character accuracy", "CPU s a page"], rows)


def as_scan(source: Path, folder: Path) -> Path:
    pages = [page.render(scale=200 / 72, grayscale=True).to_pil() for page in pdfium.PdfDocument(source)]
    folder.mkdir(exist_ok=True)
    pages[0].save(
        path := folder / f"{source.stem}.tiff", save_all=True, append_images=pages[1:], compression="tiff_lzw"
    )
    return path


def compare_models(bench: Bench, name: str, files: list[Path]) -> None:
    rows, pages = [], sum(len(pdfium.PdfDocument(file)) for file in documents(bench, name))
    for model in ("off", "auto"):
        out, flags = bench.scratch / name / model, ["--furniture", "keep", "--table-model", model]
        cost = run([bench.quire, "convert", *flags, "--out", out, *files])
        found = scores.BY_SET[name](bench.corpus / "pdf" / name / "truth", markdown(out, files))
        figures = [*(f"{score:.3f}" for score in found.values()), f"{cost.cpu_seconds / pages:.3f}"]
        rows.append([model, *figures, f"{cost.peak_megabytes:.0f}"])
    table(["`--table-model`", *found, "CPU s a page", "Peak MB"], rows)
    print()


def scanned_tables(bench: Bench) -> None:
    scans = [as_scan(file, bench.scratch / "scans") for file in documents(bench, "icdar2013")]
    compare_models(bench, "icdar2013", scans)


def digital_tables(bench: Bench) -> None:
    for name in ("dp-bench", "icdar2013"):
        compare_models(bench, name, documents(bench, name))


def scaling(bench: Bench) -> None:
    page = polish_pages.scanned(polish_pages.printed("Serif"))
    for count in (10, 20):
        page.save(bench.scratch / f"{count}.pdf", save_all=True, append_images=[page] * (count - 1), resolution=300)

    def convert(pages: int, workers: int, out: str) -> Command:
        flags = ["--languages", "pol,eng", "--workers", str(workers), "--out"]
        return [bench.quire, "convert", *flags, bench.scratch / out, bench.scratch / f"{pages}.pdf"]

    costs = {
        "20 pages, one worker": run(convert(20, 1, "one")),
        "20 pages, two workers": run(convert(20, 2, "two")),
        "Two runs of 10 pages side by side": run(convert(10, 1, "first"), convert(10, 1, "second")),
    }
    cost_table("Job", costs)
    if len({(bench.scratch / out / "20.pdf.md").read_bytes() for out in ("one", "two")}) > 1:
        sys.exit("one worker and two gave different bytes")
