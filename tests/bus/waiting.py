"""Waiting for services."""

import time

DEADLINE_SECONDS = 120  # Only ends a test that hangs. Nothing is asserted about speed.
FIRST_PAUSE_SECONDS = 0.02
LONGEST_PAUSE_SECONDS = 0.25  # A long wait should leave the CPU to what it waits for.


def eventually(probe, what, seconds=DEADLINE_SECONDS):
    """Returns the first true result of `probe`."""
    deadline = time.monotonic() + seconds
    pause = FIRST_PAUSE_SECONDS
    while not (result := probe()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause)
        pause = min(pause * 1.2, LONGEST_PAUSE_SECONDS)
    return result
