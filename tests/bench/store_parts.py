"""What it costs to ingest again."""

from measure import Bench, Command, best, cost_table, run

FILES = 10_000


def again(bench: Bench) -> None:
    for n in range(FILES):
        (folder := bench.scratch / "files" / str(n % 100)).mkdir(parents=True, exist_ok=True)
        (folder / f"{n}.md").write_text(f"# Note {n}\n\n" + f"These are the words of note {n}. " * 30)

    def ingest(tokens: int) -> Command:
        flags = ["--chunking-mode", "hybrid", "--languages", "pol,eng", "--chunk-max-tokens", str(tokens)]
        return [bench.quire, "ingest", bench.scratch / "files", "--store", bench.scratch / "store", *flags]

    costs = {
        "The first run": run(ingest(512)),
        "Nothing changed": best(run(ingest(512)) for _ in range(3)),
        "A new `--chunk-max-tokens`": run(ingest(128)),
    }
    cost_table(f"{FILES:,} notes", costs)
