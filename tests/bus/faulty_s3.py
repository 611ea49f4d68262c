"""Runs a command with a new bucket behind a proxy that spoils requests at random. See `tests/stack/with-faulty-s3`."""

import os
import random
import subprocess
import sys
import threading
from collections import Counter

from s3_proxy import Fault, proxied
from stores import Bucket

DEFAULT_PERCENT = 3.0
# A silent request costs its sender this long, so those are the rarest.
TIMEOUT = "10s"
WEIGHTS = {fault: 1 if fault in (Fault.SILENCE_BEFORE, Fault.SILENCE_AFTER) else 8 for fault in Fault}


class RandomFaults:
    """The seed decides the fate of the nth request. Which request that is depends on the threads that send them."""

    def __init__(self, seed: str, percent: float) -> None:
        self.random = random.Random(seed)
        self.percent = percent
        self.lock = threading.Lock()
        self.counts: Counter[Fault | None] = Counter()

    def __call__(self, *request: object) -> Fault | None:
        with self.lock:
            is_spoilt = self.random.uniform(0, 100) < self.percent
            fault = self.random.choices(list(WEIGHTS), list(WEIGHTS.values()))[0] if is_spoilt else None
            self.counts[fault] += 1
            return fault

    def __str__(self) -> str:
        kinds = ", ".join(f"{fault.value}: {self.counts[fault]}" for fault in Fault)
        return f"{self.counts.total() - self.counts[None]} faults in {self.counts.total()} requests ({kinds})"


def main(command: list[str]) -> int:
    seed = os.environ.get("QUIRE_TEST_SEED", "0")
    faults = RandomFaults(seed, float(os.environ.get("QUIRE_TEST_FAULT_PERCENT", DEFAULT_PERCENT)))
    bucket = Bucket(None)
    # This S3 makes a bucket's volumes at its first write, which takes longer than a request may.
    bucket.upload("first", "x")
    # The credentials and endpoints of the person who runs the tests must not be used.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
    with proxied(bucket, faults) as variables:
        variables |= {"QUIRE_TEST_STORE": bucket.location, "AWS_TIMEOUT": TIMEOUT}
        # The proxy has no TLS, and loading the system's certificates would be most of a short command's CPU.
        variables |= {"SSL_CERT_FILE": os.devnull, "SSL_CERT_DIR": os.devnull}
        status = subprocess.run(command, env=inherited | variables).returncode
    print(f"with-faulty-s3: seed {seed}: {faults}", file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
