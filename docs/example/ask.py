"""Answers a question from a store's chunks, with a citation that `quire trace` confirms.

Usage: ask.py QUIRE STORE QUESTION...
"""

import json
import subprocess
import sys
from importlib import import_module

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def main() -> None:
    program, store, *questions = sys.argv[1:]

    def quire(*arguments: str) -> str:
        return subprocess.check_output([program, *arguments, "--store", store], encoding="utf-8")

    chunks = [json.loads(line) for line in quire("export").split("\n") if line]
    model = import_module("sentence_transformers").SentenceTransformer(MODEL, device="cpu")
    vectors = model.encode([chunk["embed_text"] for chunk in chunks], normalize_embeddings=True)
    for question in questions:
        best = chunks[(vectors @ model.encode(question)).argmax()]
        # It fails unless the stored text has these words at these offsets.
        print(f"? {question}\n\n{quire('trace', best['id'])}")


if __name__ == "__main__":
    main()
