"""The store on S3 as on a folder, and its exports in an outside RDF store."""

import itertools
import json
import re
import subprocess

import pyoxigraph
import pytest

from binary import QUIRE, SAMPLES, environment, quire
from stores import Bucket, Folder
from waiting import eventually

pytestmark = pytest.mark.no_broker
CITATIONS = """
PREFIX prov: <http://www.w3.org/ns/prov#> PREFIX tg: <https://trustgraph.ai/ns/>
PREFIX dc: <http://purl.org/dc/elements/1.1/>
SELECT ?chunk ?title WHERE {
    ?chunk a tg:Chunk; prov:wasDerivedFrom/prov:wasDerivedFrom [a tg:Document; dc:title ?title]
}"""


def test_s3_ends_as_a_folder_does_after_kills_and_a_second_writer(tmp_path):
    (files := tmp_path / "files").mkdir()
    for n in range(40):
        (files / f"{n}.md").write_text(f"# Note {n}\n\n" + "Some words. " * 40)
    folder, bucket = Folder(tmp_path), Bucket(tmp_path)

    def start(store, tokens, *flags):
        command = [QUIRE, "ingest", files, "--store", store.location, "--chunking-mode", "hybrid", *flags]
        return subprocess.Popen([*command, "--chunk-max-tokens", tokens], env=environment(store.env))

    def claims():
        return list(bucket.client.list_objects(bucket.name, "shelf/writing/"))

    budgets = itertools.cycle(["48", "56"])

    def kill_a_writer():
        # A writer that was missed has finished, so the next needs another budget to have work.
        killed = start(bucket, next(budgets))
        eventually(lambda: len(claims()) > 1 or killed.poll() is not None, "a write")
        killed.kill()
        killed.wait()
        return claims()

    eventually(kill_a_writer, "a killed writer's claim")
    assert [writer.wait() for writer in [start(bucket, "48"), start(bucket, "96")]] == [0, 0]
    (files / "0.md").unlink()
    (files / "1.md").rename(files / "renamed.md")
    assert [start(store, "64", "--prune").wait() for store in (folder, bucket)] == [0, 0]

    without_endings = sorted(re.sub(r"(?<=\b[0-9a-f]{16})-[0-9a-f]{8}", "", name) for name in bucket.objects())
    assert sorted(f"shelf/{path.relative_to(folder.location)}" for path in folder.objects()) == without_endings
    exports = [quire("export", "--store", store.location, env=store.env).stdout for store in (folder, bucket)]
    ours, theirs = ([json.loads(line) | {"ingested": None} for line in lines.splitlines()] for lines in exports)
    assert ours == theirs and len({chunk["source"] for chunk in ours}) == 39


@pytest.mark.parametrize("form", ["nquads", "turtle"])
def test_exported_provenance_answers_a_query(tmp_path, form):
    assert quire("ingest", SAMPLES, "--store", tmp_path, "--chunking-mode", "hybrid").returncode == 0
    graph, syntax = pyoxigraph.Store(), {"nquads": pyoxigraph.RdfFormat.N_QUADS, "turtle": pyoxigraph.RdfFormat.TURTLE}

    graph.load(quire("export", "--store", tmp_path, "--to", form).stdout, syntax[form])

    found = {(chunk.value, title.value) for chunk, title in graph.query(CITATIONS, use_default_graph_as_union=True)}
    chunks = map(json.loads, quire("export", "--store", tmp_path).stdout.splitlines())
    assert found and found == {(chunk["id"], chunk["title"]) for chunk in chunks}
