"""Waiting for services."""

import time

DEADLINE_SECONDS = 120  # Only ends a test that hangs. Nothing is asserted about speed.


def eventually(probe, what, seconds=DEADLINE_SECONDS):
    """Returns the first true result of `probe`."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result
