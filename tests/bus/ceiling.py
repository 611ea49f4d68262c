"""A container's memory limit, for tests that may not make a control group."""

import resource
import threading
from contextlib import contextmanager
from dataclasses import dataclass

from binary import RESIDENT_PAGES, stat_fields

SAMPLE_SECONDS = 0.05


@dataclass
class Peaks:
    """Megabytes of resident memory."""

    parent: int = 0
    total: int = 0


def resident_megabytes(pid):
    fields = stat_fields(pid)
    return int(fields[RESIDENT_PAGES]) * resource.getpagesize() // 1_000_000 if fields else 0


@contextmanager
def ceiling(processor, megabytes):
    """Kills the processor if it and its workers are seen to hold more. Shared pages count once for each of them."""
    peaks = Peaks()
    is_over = threading.Event()

    def enforce():
        while not is_over.wait(SAMPLE_SECONDS):
            workers = processor.workers()
            parent = resident_megabytes(processor.process.pid)
            peaks.parent = max(peaks.parent, parent)
            peaks.total = max(peaks.total, parent + sum(map(resident_megabytes, workers)))
            if peaks.total > megabytes:
                processor.process.kill()

    enforcer = threading.Thread(target=enforce)
    enforcer.start()
    try:
        yield peaks
    finally:
        is_over.set()
        enforcer.join()
