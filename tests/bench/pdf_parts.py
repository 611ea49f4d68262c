"""Quality, cost and scaling on born-digital PDF."""

import shutil
import sys
from importlib import import_module
from itertools import cycle, islice
from pathlib import Path

import scores
from measure import Bench, Command, Cost, best, cost_table, run, table

pdfium = import_module("pypdfium2")
REPEATS = 5
NO_OCR = ("--ocr", "off")  # As for the peers.


def documents(bench: Bench, *sets: str) -> list[Path]:
    return [file for name in sets for file in sorted((bench.corpus / "pdf" / name / "docs").iterdir())]


def quality(bench: Bench) -> None:
    found: dict[str, dict[str, float]] = {"Quire": {}, "liteparse": {}}
    for name, score in scores.BY_SET.items():
        files, outs = documents(bench, name), {engine: bench.scratch / engine / name for engine in found}
        # The truth of dp-bench keeps headers and footers; that of olmOCR wants them gone.
        furniture = "keep" if name == "dp-bench" else "drop"
        run([bench.quire, "convert", *NO_OCR, "--furniture", furniture, "--out", outs["Quire"], *files])
        run(bench.peer("liteparse", outs["liteparse"], files))
        for engine, out in outs.items():
            texts = {file.stem: (out / f"{file.name}.md").read_text("utf-8") for file in files}
            found[engine] |= score(bench.corpus / "pdf" / name / "truth", texts)
    table(["Measure", *found], ([name, *(f"{by[name]:.3f}" for by in found.values())] for name in found["Quire"]))

    files, out = documents(bench, "dp-bench"), bench.scratch / "with-ocr"
    run([bench.quire, "convert", "--furniture", "keep", "--out", out, *files])
    texts = {file.stem: (out / f"{file.name}.md").read_text("utf-8") for file in files}
    with_ocr = scores.BY_SET["dp-bench"](bench.corpus / "pdf" / "dp-bench" / "truth", texts)
    print()
    table(["With OCR", "Quire"], ([name, f"{score:.3f}"] for name, score in with_ocr.items()))


def cost(bench: Bench) -> None:
    compare_costs(bench, documents(bench, "dp-bench", "icdar2013"))


def whole_cost(bench: Bench) -> None:
    compare_costs(
        bench, sorted(f for name in ("statutes", "documents") for f in (bench.corpus / name).glob("docs/*.pdf"))
    )


def compare_costs(bench: Bench, files: list[Path]) -> None:
    out = bench.scratch / "out"
    pages = sum(len(pdfium.PdfDocument(file)) for file in files)
    commands: dict[str, Command] = {
        "`quire convert --to markdown`": [bench.quire, "convert", *NO_OCR, "--out", out, *files],
        "`quire ingest`, pictures included": [bench.quire, "ingest", *NO_OCR, "--store", out, *files],
        "liteparse": bench.peer("liteparse", out, files),
        "PDFium's bare text, from Python": bench.peer("pdfium", out, files),
    }
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(REPEATS):
        for name, command in commands.items():
            shutil.rmtree(out, ignore_errors=True)
            costs[name].append(run(command))
    least = {name: best(runs) for name, runs in costs.items()}
    rows = ([name, f"{1000 * c.cpu_seconds / pages:.1f}", f"{c.peak_megabytes:.0f}"] for name, c in least.items())
    table([f"On {pages} pages", "CPU ms a page", "Peak MB"], rows)


def scaling(bench: Bench) -> None:
    sources = [pdfium.PdfDocument(file) for file in documents(bench, "icdar2013")]
    hundred = [(source, index) for source in sources for index in range(len(source))][:100]

    def book(count: int) -> Path:
        made = pdfium.PdfDocument.new()
        for source, index in islice(cycle(hundred), count):
            made.import_pages(source, [index])
        made.save(path := bench.scratch / f"{count}.pdf")
        return path

    def convert(file: Path, workers: int, out: str) -> Command:
        return [bench.quire, "convert", "--workers", str(workers), "--out", bench.scratch / out, file]

    small, half, whole = book(100), book(500), book(1000)
    jobs = {
        "100 pages, one worker": [convert(small, 1, "small")],
        "1,000 pages, one worker": [convert(whole, 1, "one")],
        "1,000 pages, two workers": [convert(whole, 2, "two")],
        "Two runs of 500 pages side by side": [convert(half, 1, "first"), convert(half, 1, "second")],
    }
    rounds = [[run(*commands) for commands in jobs.values()] for _ in range(REPEATS)]
    tenth, alone, shared, halves = least = [best(runs) for runs in zip(*rounds, strict=True)]
    cost_table("Job", dict(zip(jobs, least, strict=True)))
    if len({(bench.scratch / out / "1000.pdf.md").read_bytes() for out in ("one", "two")}) > 1:
        sys.exit("one worker and two gave different bytes")
    print(f"\nTwo workers take {shared.wall_seconds / halves.wall_seconds:.2f} times as long as the halves.")
    print(f"1,000 pages cost {alone.cpu_seconds / tenth.cpu_seconds:.1f} times the CPU of 100.")
    print(f"The long file has {whole.stat().st_size / 1e6:.0f} MB, and gives the same bytes on one worker and two.")
