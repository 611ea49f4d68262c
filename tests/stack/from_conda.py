"""Installs programs from conda-forge. Usage: from_conda.py LIST FOLDER"""

import asyncio
import os
import sys
from pathlib import Path

from rattler import VirtualPackage, install, solve


async def main(packages: Path, folder: Path) -> None:
    records = await solve(["conda-forge"], packages.read_text().splitlines(), virtual_packages=VirtualPackage.detect())
    await install(records, folder.resolve(), show_progress=False)


if __name__ == "__main__":
    asyncio.run(main(*map(Path, sys.argv[1:])))
    # rattler's threads can outlive the interpreter's shutdown, and crash it.
    os._exit(0)
