"""Cost and scaling on Office files and web pages, converted and chunked on one worker. Neither side does OCR."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

from measure import Bench, Command, best, run, table

REPEATS = 3
# Each file is read this often in a run, so that Quire's run lasts about a second and start-up hardly counts.
COPIES = 50
FORMATS = ("docx", "pptx", "xlsx", "html")
SENTENCE = "Najemca zobowiązuje się płacić czynsz do dziesiątego dnia miesiąca, as clause {} of the lease says. "


def documents(bench: Bench, *formats: str) -> list[Path]:
    return [file for name in formats for file in sorted((bench.corpus / "office" / name).glob(f"*.{name}"))]


def chunk(bench: Bench, *files: Path) -> Command:
    return [bench.quire, "convert", "--workers", "1", "--ocr", "off", "--to", "chunks", *files]


def judges(bench: Bench) -> None:
    script = Path(__file__).parent.parent / "judges" / "judges.py"
    subprocess.run([sys.executable, script, bench.quire, bench.corpus / "office"], check=True)


def cost(bench: Bench) -> None:
    """Quire's time includes its start-up; the peer times itself without. Files that it refuses are left out."""
    rows, out = [], bench.scratch / "docling"

    def peer_seconds(files: list[Path]) -> float:
        run(bench.peer("docling-chunks", out, files))
        return float((out / "seconds").read_text())

    peer_seconds(documents(bench, *FORMATS))
    for name in FORMATS:
        files = [file for file in documents(bench, name) if (out / f"{file.name}.md").stat().st_size]
        # Turn about, so that a slow spell of the machine falls on both.
        pairs = [
            (run(chunk(bench, *files * COPIES)).wall_seconds / COPIES, peer_seconds(files)) for _ in range(REPEATS)
        ]
        ours, theirs = map(min, zip(*pairs, strict=True))
        rows.append([name, str(len(files)), f"{ours:.3f}", f"{theirs:.2f}", f"{theirs / ours:.0f}"])
    table(["Format", "Files", "Quire s", "Docling s", "Ratio"], rows)


def workbook(path: Path, rows: int) -> Path:
    book = import_module("openpyxl").Workbook(write_only=True)
    sheet = book.create_sheet("Faktury")
    sheet.append(["Numer", "Klient", "Miasto", "Towar", "Ilość", "Cena", "Wartość", "Uwagi"])
    for row in range(rows):
        count, price = row % 17 + 1, row % 1000 / 4
        sheet.append([f"FV/{row}", f"Klient {row % 977}", "Łódź", "Śruba", count, price, count * price, "zapłacono"])
    book.save(path)
    return path


def web_page(path: Path, megabytes: int) -> Path:
    with path.open("w", encoding="utf-8") as page:
        page.write("<!doctype html><meta charset=utf-8><title>Umowa</title>")
        section = 0
        while page.tell() < megabytes * 1_000_000:
            section += 1
            sentence = SENTENCE.format(section)
            page.write(f"<h2>Rozdział {section}</h2><div><p>{sentence * 4}<b>{sentence}</b></p>")
            page.write(f"<ul><li>{sentence}<li>{sentence}</ul></div>")
            page.write("<table><tr><th>Rok<th>Kwota" + f"<tr><td>2024<td>{section}" * 3 + "</table>")
    return path


def scaling(bench: Bench) -> None:
    pairs = {
        "XLSX of 100,000 rows by 8": [workbook(bench.scratch / f"{rows}.xlsx", rows) for rows in (10_000, 100_000)],
        "HTML of 20 MB": [web_page(bench.scratch / f"{size}.html", size) for size in (2, 20)],
    }
    rows = []
    for name, files in pairs.items():
        tenth, whole = (best(run(chunk(bench, file)) for _ in range(REPEATS)) for file in files)
        times = whole.cpu_seconds / tenth.cpu_seconds
        rows.append([name, f"{whole.cpu_seconds:.1f}", f"{whole.peak_megabytes:.0f}", f"{times:.1f}"])
    table(["File", "CPU s", "Peak MB", "Times the CPU of a tenth"], rows)
