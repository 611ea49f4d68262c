"""What only a bucket can do wrong, and a bucket as the source of documents."""

import io
import json
import random
import subprocess
import threading

import pytest

from binary import QUIRE, SAMPLES, environment, quire
from s3_proxy import proxied
from stores import Bucket
from waiting import DEADLINE_SECONDS

pytestmark = pytest.mark.no_broker
HYBRID = ("--chunking-mode", "hybrid", "--ocr", "off")


def texts(bucket):
    exported = quire("export", "--to", "pages", "--store", bucket.location, env=bucket.env)
    assert exported.returncode == 0, exported.stderr
    return sorted(json.loads(line)["text"].strip() for line in exported.stdout.splitlines())


@pytest.mark.parametrize("ignored", ["if-match", "if-none-match"])
def test_a_service_that_ignores_conditions_is_written_only_by_a_single_writer(tmp_path, ignored):
    bucket = Bucket(tmp_path)
    ingest = ("ingest", SAMPLES / "minutes.txt", "--store", bucket.location)

    with proxied(bucket, lambda method, path, headers, body: headers.pop(ignored, None)) as env:
        refused = quire(*ingest, env=env)
        assert refused.returncode == 1 and "--single-writer" in refused.stderr and not bucket.objects()
        assert quire(*ingest, "--single-writer", env=env).returncode == 0
        assert quire("status", "--store", bucket.location, env=env).returncode == 0


@pytest.mark.parametrize("held", ["manifest", "removal"])
def test_a_paused_writer_harms_nothing_of_its_successors(tmp_path, held):
    (note := tmp_path / "note.md").write_text("Some words. " * 40)
    bucket = Bucket(tmp_path)
    ingest = ("ingest", note, "--store", bucket.location, *HYBRID, "--chunk-max-tokens")
    assert quire(*ingest, "48", env=bucket.env).returncode == 0
    expected = quire("export", "--store", bucket.location, env=bucket.env).stdout.count("\n")
    paused, woken = threading.Event(), threading.Event()

    def pause(method, path, headers, body):
        is_commit = method == "PUT" and path.endswith("manifest.json")
        is_removal = method in ("DELETE", "POST") and b"documents/" in path.encode() + body
        if {"manifest": is_commit, "removal": is_removal}[held]:
            paused.set()
        # From then on its renewals do not arrive either.
        if paused.is_set():
            woken.wait(DEADLINE_SECONDS)

    with proxied(bucket, pause) as env:
        sleeper = subprocess.Popen([QUIRE, *map(str, ingest), "96"], env=environment(env | {"AWS_TIMEOUT": "300s"}))
        assert paused.wait(DEADLINE_SECONDS)
        # It makes the very edition that the sleeper is about to remove.
        successor = quire(*ingest, "48", env=bucket.env)
        woken.set()
        assert (successor.returncode, sleeper.wait(DEADLINE_SECONDS)) == (0, 1)

    verified = quire("ingest", "--verify", "--store", bucket.location, env=bucket.env)
    assert (verified.returncode, verified.stderr) == (0, "")
    assert quire("export", "--store", bucket.location, env=bucket.env).stdout.count("\n") == expected


def test_a_large_source_travels_in_parts(tmp_path):
    content = b"\0" + random.Random(0).randbytes(13_000_000)
    (file := tmp_path / "large.bin").write_bytes(content)
    bucket, sizes = Bucket(tmp_path), []

    with proxied(bucket, lambda method, path, headers, body: sizes.append(len(body))) as env:
        quire("ingest", file, "--store", bucket.location, env=env)

    assert content in bucket.objects().values() and max(sizes) < 6_000_000
    assert "damaged" not in quire("ingest", "--verify", "--store", bucket.location, env=bucket.env).stderr


def test_a_path_belongs_to_the_host_that_ingested_it(tmp_path):
    bucket, note = Bucket(tmp_path), tmp_path / "note.txt"
    for words, machine in [("Here.", ()), ("There.", ("--machine", "there")), ("Here again.", ())]:
        note.write_text(words)
        assert (
            quire("ingest", tmp_path, "--prune", "--store", bucket.location, *machine, env=bucket.env).returncode == 0
        )

    assert texts(bucket) == ["Here again.", "There."]


def test_a_bucket_is_ingested_as_a_folder_is(tmp_path):
    bucket, fetched = Bucket(tmp_path), []

    def upload(name, words):
        bucket.client.put_object(bucket.name, name, io.BytesIO(words.encode()), len(words.encode()))

    for name, words in {"in/żółw #1.txt": "First.", "in/b/c.txt": "Second.", "in/Thumbs.db": "Litter."}.items():
        upload(name, words)
    ingest = ("ingest", f"s3://{bucket.name}", "--prune", "--store", bucket.location)
    assert quire(*ingest, env=bucket.env).returncode == 0
    assert texts(bucket) == ["First.", "Second."]
    assert quire("convert", f"s3://{bucket.name}/in/żółw #1.txt", env=bucket.env).stdout == "First.\n"

    with proxied(bucket, lambda method, path, headers, body: fetched.append(path)) as env:
        assert "unchanged: 2" in quire(*ingest, env=env).stdout
    assert not [path for path in fetched if "/in/" in path]

    upload("in/żółw #1.txt", "Third.")
    bucket.client.remove_object(bucket.name, "in/b/c.txt")
    assert quire(*ingest, env=bucket.env).returncode == 0
    assert texts(bucket) == ["Third."]
