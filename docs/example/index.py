"""A pgvector index of a store's chunks. QUIRE_STORE and PostgreSQL's own variables say where both are.

Usage: index.py QUIRE update | index.py QUIRE ask QUESTION...
"""

import json
import subprocess
import sys
import tempfile
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# A vector belongs to a hash, not to a chunk, so it outlives the chunk's id.
SCHEMA = """
CREATE EXTENSION IF NOT EXISTS vector;
CREATE TABLE IF NOT EXISTS vectors (embed_hash text PRIMARY KEY, embedding vector(384) NOT NULL);
CREATE TABLE IF NOT EXISTS chunks (id text PRIMARY KEY, embed_hash text NOT NULL REFERENCES vectors, record jsonb);
CREATE TABLE IF NOT EXISTS state (content text NOT NULL);
"""


@cache
def model() -> Any:
    return import_module("sentence_transformers").SentenceTransformer(MODEL, device="cpu")


def embed(texts: list[str]) -> list[str]:
    return [str(vector.tolist()) for vector in model().encode(texts, normalize_embeddings=True)] if texts else []


def quire(*arguments: str) -> str:
    return subprocess.check_output([sys.argv[1], *arguments], encoding="utf-8")


def records(lines: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in lines.split("\n") if line]


def take_changes(database: Any) -> list[dict[str, Any]]:
    """The state is kept in the database, so that it moves on in the same transaction as the index."""
    with tempfile.TemporaryDirectory() as folder:
        state = Path(folder, "state")
        state.write_text("".join(row[0] for row in database.execute("DELETE FROM state RETURNING content")), "utf-8")
        changes = records(quire("export", "--changes", str(state)))
        database.execute("INSERT INTO state VALUES (%s)", [state.read_text("utf-8")])
    return changes


def update(database: Any) -> None:
    changes = take_changes(database)
    added = [change for change in changes if change["change"] == "add"]
    deleted = [change["id"] for change in changes if change["change"] == "delete"]
    unseen = {chunk["embed_hash"]: chunk["embed_text"] for chunk in added}
    for (known,) in database.execute("SELECT embed_hash FROM vectors WHERE embed_hash = ANY(%s)", [list(unseen)]):
        del unseen[known]

    cursor = database.cursor()
    cursor.executemany("INSERT INTO vectors VALUES (%s, %s)", zip(unseen, embed(list(unseen.values())), strict=True))
    cursor.executemany(
        "INSERT INTO chunks VALUES (%s, %s, %s) ON CONFLICT (id) DO UPDATE SET record = excluded.record",
        [(chunk["id"], chunk["embed_hash"], json.dumps(chunk)) for chunk in added],
    )
    cursor.execute("DELETE FROM chunks WHERE id = ANY(%s)", [deleted])
    cursor.execute("DELETE FROM vectors WHERE NOT EXISTS (SELECT FROM chunks WHERE embed_hash = vectors.embed_hash)")
    print(f"added or replaced: {len(added)}, deleted: {len(deleted)}, embedded: {len(unseen)}")


def check(database: Any) -> None:
    """Only for the example's sake: the index is what a whole export would give."""
    indexed = dict(database.execute("SELECT id, record - 'change' FROM chunks").fetchall())
    if indexed != {chunk["id"]: chunk for chunk in records(quire("export"))}:
        sys.exit("the index is out of step")
    print(f"the index has the store's {len(indexed)} chunks")


def ask(database: Any, questions: list[str]) -> None:
    nearest = "SELECT id FROM chunks JOIN vectors USING (embed_hash) ORDER BY embedding <=> %s::vector LIMIT 1"
    for question, vector in zip(questions, embed(questions), strict=True):
        (best,) = database.execute(nearest, [vector]).fetchone()
        # It fails unless the stored text has these words at these offsets.
        print(f"? {question}\n\n{quire('trace', best)}")


def main() -> None:
    with import_module("psycopg").connect() as database:
        database.execute(SCHEMA)
        if sys.argv[2] == "ask":
            ask(database, sys.argv[3:])
        else:
            update(database)
            check(database)


if __name__ == "__main__":
    main()
