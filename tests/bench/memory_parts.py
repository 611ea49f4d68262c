"""What very large and unusual text costs, in a small container and under the default limits.

It makes its own files, and needs no peer.
"""

import base64
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from measure import Bench, Command, table

MEGABYTE = 1_000_000
# How a container of 1,400 MB is shared out.
SMALL_CONTAINER = ["--workers", "2", "--worker-memory-mb", "560", "--memory-budget-mb", "280"]
SAMPLE_SECONDS = 0.01  # A process touches about 20 MB of new memory in this time.
LINKS = 40_000
JPK_OPENING = '<?xml version="1.0" encoding="UTF-8"?>\r\n<JPK xmlns="urn:example:jpk"><Ewidencja>\r\n'
JPK_ENDING = "</Ewidencja></JPK>\r\n"
SENTENCES = (
    "The tenant pays the rent in advance, by the tenth day of each month.",
    "Repairs that the landlord has not approved are made at the tenant's own cost.",
    "Either party may end this agreement with three months of written notice.",
    "A deposit is returned within thirty days of the day on which the keys come back.",
    "Nothing in this section limits the rights that the law gives to a consumer.",
)


def linked_note() -> Iterator[str]:
    yield "# Index\n\n"
    for n in range(LINKS):
        yield f"- [[Notes of meeting {n:06}]]\n"


def log() -> Iterator[str]:
    chance = random.Random(0)
    for n in count():
        moment = f"2025-03-{n // 86_400 % 28 + 1:02} {n // 3600 % 24:02}:{n // 60 % 60:02}:{n % 60:02}"
        request = f"GET /orders/{chance.randrange(10**6)} from 10.0.{chance.randrange(256)}.{chance.randrange(256)}"
        yield f"{moment} INFO [worker_{n % 8}] {request} answered 200 in {chance.randrange(900)} ms\n"


def orders() -> Iterator[str]:
    chance = random.Random(0)
    yield "order,date,customer,city,amount,remark\n"
    for n in count():
        amount = chance.randrange(10**6) / 100
        yield f'{n},2025-03-{n % 28 + 1:02},Customer {n % 9973},Warszawa,{amount},"{chance.choice(SENTENCES)}"\n'


def digits() -> Iterator[str]:
    """A cell in every two bytes, so that 22 MB pass the limit of ten million."""
    while True:
        yield "0,1,2,3,4,5,6,7,8,9\n"


def base64_line() -> Iterator[str]:
    chance = random.Random(0)
    while True:
        yield base64.b64encode(chance.randbytes(750)).decode()


def prose() -> Iterator[str]:
    chance = random.Random(0)
    while True:
        yield " ".join(chance.choices(SENTENCES, k=6)) + "\n\n"


def mailbox() -> Iterator[str]:
    chance = random.Random(0)
    for n in count():
        yield (
            f"From office@example.org Mon Mar  3 10:00:00 2025\nFrom: office{n % 50}@example.org\n"
            f"To: board@example.org\nSubject: Invoice {n}\n"
            f"Date: {n // 1440 % 28 + 1} Mar 2025 {n // 60 % 24:02}:{n % 60:02}:00 +0100\n\n"
            + "\n".join(chance.choices(SENTENCES, k=5))
            + "\n\n"
        )


def unclosed_tags() -> Iterator[str]:
    chance = random.Random(0)
    while True:
        yield f'<div><font color="#{chance.randrange(2**24):06x}">{chance.choice(SENTENCES)}\n'


def sales() -> Iterator[dict[str, str]]:
    """Rows of a VAT register, as JPK_V7 names their fields."""
    chance = random.Random(0)
    for n in count(1):
        net = chance.randrange(10**7) / 100
        column, rate = chance.choice([(19, 0.23)] * 4 + [(17, 0.08)])
        yield {
            "LpSprzedazy": str(n),
            "NrKontrahenta": str(chance.randrange(10**9, 10**10)),
            "NazwaKontrahenta": f"Hurtownia {n % 9973} Sp. z o.o.",
            "DowodSprzedazy": f"FV/{n}/03/2025",
            "DataWystawienia": f"2025-03-{n % 28 + 1:02}",
            f"K_{column}": f"{net:.2f}",
            f"K_{column + 1}": f"{net * rate:.2f}",
        }


def element(name: str, fields: dict[str, str]) -> str:
    inner = "".join(f"<{field}>{value}</{field}>" for field, value in fields.items())
    return f"<{name}>{inner}</{name}>\r\n"


def vat_register() -> Iterator[str]:
    yield JPK_OPENING
    for sale in sales():
        yield element("SprzedazWiersz", sale)


def ledger() -> Iterator[str]:
    """Two kinds of record take turns, so that they make no table. Unused amounts are written too."""
    unused = {f"K_{number}": "0" for number in range(10, 37)}
    yield JPK_OPENING
    for sale in sales():
        yield element("Dziennik", unused | sale)
        yield element("KontoZapis", {"NrZapisu": sale["LpSprzedazy"], "KodKontaWinien": "201", "KodKontaMa": "700"})


def json_records() -> Iterator[str]:
    yield "["
    for sale in sales():
        yield json.dumps(sale) + ","


def json_points() -> Iterator[str]:
    chance = random.Random(0)
    yield '{"coordinates":['
    while True:
        yield f"[{chance.uniform(14, 24):.5f},{chance.uniform(49, 55):.5f}],"


@dataclass(frozen=True)
class Case:
    title: str
    file_name: str
    pieces: Callable[[], Iterator[str]]
    megabytes: float
    ending: str = ""

    def write(self, file: Path) -> None:
        written = 0
        with file.open("w", encoding="ascii") as out:
            for piece in self.pieces():
                written += out.write(piece)
                if written >= self.megabytes * MEGABYTE:
                    break
            out.write(self.ending)


CASES = (
    Case(f"A note of {LINKS:,} wiki-links", "note.md", linked_note, 1.2),
    Case("A log", "short.log", log, 50),
    Case("A log", "long.log", log, 200),
    Case("A CSV", "orders.csv", orders, 200),
    Case("A CSV of too many cells", "digits.csv", digits, 22),
    Case("A line of base64", "base64.txt", base64_line, 5),
    Case("Prose", "prose.txt", prose, 5),
)
# These must be read under the default limits.
ORDINARY_CASES = (
    Case("A mailbox of over 21,000 messages", "office.mbox", mailbox, 12),
    Case("HTML that closes no tag", "old.html", unclosed_tags, 2),
    Case("A VAT register (JPK)", "register.xml", vat_register, 100, JPK_ENDING),
    Case("A ledger (JPK)", "ledger.xml", ledger, 100, JPK_ENDING),
    Case("JSON records", "records.json", json_records, 100, "{}]"),
    Case("JSON coordinates", "points.json", json_points, 100, "[0,0]]}"),
)


@dataclass(frozen=True)
class Peaks:
    seconds: float
    parent_bytes: int
    all_bytes: int


def status_bytes(process: int, field: str) -> int:
    """A size that Linux states for a process; 0 once it has ended."""
    try:
        lines = Path(f"/proc/{process}/status").read_text().splitlines()
    except OSError:
        return 0
    return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith(f"{field}:"))


def children(process: int) -> list[int]:
    try:
        lists = [file.read_text() for file in Path(f"/proc/{process}/task").glob("*/children")]
    except OSError:
        return []
    return [int(child) for listed in lists for child in listed.split()]


def watch(command: Command) -> Peaks:
    """The parent's peak is the kernel's own mark. That of all processes is the highest sum that was sampled."""
    parent_bytes = 0
    all_bytes = 0
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as parent:
        while parent.poll() is None:
            parent_bytes = max(parent_bytes, status_bytes(parent.pid, "VmHWM"))
            resident = sum(status_bytes(process, "VmRSS") for process in [parent.pid, *children(parent.pid)])
            all_bytes = max(all_bytes, resident, parent_bytes)
            time.sleep(SAMPLE_SECONDS)
    if parent.returncode not in (0, 1):
        sys.exit(f"quire ended with status {parent.returncode}")
    return Peaks(time.perf_counter() - start, parent_bytes, all_bytes)


def outcome(quire: Path, store: Path) -> str:
    """What the store says became of its one document."""
    status = json.loads(subprocess.run([quire, "status", "--json", "--store", store], capture_output=True).stdout)
    for document in status["attention"]:
        if document["state"] == "failed":
            return f"refused: `{document['cause']}`"
    if not status["chunks"]:
        sys.exit("a document was neither cut into chunks nor refused")
    return f"read: {status['chunks']:,} chunks"


def row(quire: Path, case: Case, flags: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, case.file_name)
        store = Path(scratch, "store")
        case.write(file)
        peaks = watch([quire, "ingest", file, "--store", store, "--chunking-mode", "hybrid", *flags])
        return [
            f"{case.title}, {file.stat().st_size / MEGABYTE:.3g} MB",
            f"{peaks.seconds:.1f}",
            f"{peaks.parent_bytes / MEGABYTE:.0f}",
            f"{peaks.all_bytes / MEGABYTE:.0f}",
            outcome(quire, store),
        ]


def memory_table(quire: Path, cases: tuple[Case, ...], flags: list[str]) -> None:
    rows = [row(quire, case, flags) for case in cases]
    table(["File", "Wall s", "Parent's peak MB", "Peak of all MB", "Outcome"], rows)


def memory(bench: Bench) -> None:
    memory_table(bench.quire, CASES, SMALL_CONTAINER)


def large_files(bench: Bench) -> None:
    memory_table(bench.quire, ORDINARY_CASES, [])


if __name__ == "__main__":
    memory_table(Path(sys.argv[1]), CASES, SMALL_CONTAINER)
    memory_table(Path(sys.argv[1]), ORDINARY_CASES, [])
