"""The binary under test."""

import os
import re
import subprocess
from pathlib import Path

import requests

from broker import TESTS
from waiting import DEADLINE_SECONDS, eventually

QUIRE = os.environ["QUIRE"]
IS_SOAK = bool(os.environ.get("SOAK"))
SAMPLES = TESTS / "samples"
SERVING = ("--metrics", "--metrics-address", "127.0.0.1", "--metrics-port", 0)
STATE, USER_TICKS, RESIDENT_PAGES = 0, 11, 21  # Places in `stat_fields`.


def stat_fields(pid):
    """Those of /proc/PID/stat after the program's name; none if the process is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return []


def environment(extra=None):
    """Ours, less any credentials of the person who runs the tests."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "PULSAR_API_KEY"))}
    return kept | (extra or {})


def quire(*arguments, env=None, program=QUIRE):
    command = [program, *map(str, arguments)]
    return subprocess.run(command, env=environment(env), capture_output=True, text=True, timeout=DEADLINE_SECONDS)


class Running:
    """A processor, with its log in a file."""

    def __init__(self, command, log_path, env, **options):
        self.log_path = log_path
        with log_path.open("wb") as log:
            self.process = subprocess.Popen(
                list(map(str, command)), env=environment(env), stdout=log, stderr=log, **options
            )

    def log(self):
        return self.log_path.read_text()

    def await_log(self, words, times=1):
        def logged():
            assert self.process.poll() is None, f"the processor ended:\n{self.log()}"
            return self.log().count(words) >= times

        eventually(logged, f"{words!r} in the log")

    def await_started(self, flow, times=1):
        self.await_log(f"flow {flow.workspace.name}/{flow.name} started", times)

    def get(self, path):
        """Needs the flags in SERVING."""
        self.await_log("serving metrics on")
        address = re.search(r"serving metrics on ([\d.:]+)", self.log())[1]
        return requests.get(f"http://{address}{path}", timeout=DEADLINE_SECONDS)

    def workers(self):
        found = subprocess.run(["pgrep", "-P", str(self.process.pid)], capture_output=True, text=True)
        return [int(pid) for pid in found.stdout.split()]

    def cpu_ticks(self):
        """What its living workers have used."""
        return sum(int(fields[USER_TICKS]) for fields in map(stat_fields, self.workers()) if fields)

    def stop(self, signal):
        self.process.send_signal(signal)
        return self.process.wait(DEADLINE_SECONDS)
