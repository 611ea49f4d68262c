"""What it costs to keep a large store in step, and to ask it."""

import json
import subprocess

from measure import Bench, Command, Cost, best, cost_table, run

FILES = 50_000


def again(bench: Bench) -> None:
    files, store = bench.scratch / "files", bench.scratch / "store"
    for n in range(FILES):
        (folder := files / str(n % 100)).mkdir(parents=True, exist_ok=True)
        (folder / f"{n}.md").write_text(f"# Note {n}\n\n" + f"These are the words of note {n}. " * 30)

    def quire(*arguments: str) -> Command:
        return [bench.quire, *arguments, "--store", store]

    def thrice(command: Command) -> Cost:
        return best(run(command) for _ in range(3))

    ingest = quire("ingest", str(files), "--chunking-mode", "hybrid", "--languages", "pol,eng")
    changes = quire("export", "--changes", str(bench.scratch / "state"))
    costs = {"The first `ingest`": run(ingest), "The first `export --changes`": run(changes)}
    # The export's last chunk is the last that a search through the store would reach.
    last_id = json.loads(subprocess.check_output(quire("export")).splitlines()[-1])["id"]
    costs |= {
        "`ingest`, nothing changed": thrice(ingest),
        "`export --changes`, nothing changed": thrice(changes),
        "`trace`": thrice(quire("trace", last_id)),
        "`status`": thrice(quire("status")),
        "`locate`": thrice(quire("locate", "the words of note 7")),
        "`find`, which only looks at each file and manifest": thrice(
            ["find", files, store, "-maxdepth", "3", "-size", "+1G"]
        ),
    }
    (files / "0" / "0.md").write_text("Edited.")
    costs |= {"`ingest`, one file edited": run(ingest), "`export --changes`, one file edited": run(changes)}
    cost_table(f"{FILES:,} notes", costs)
