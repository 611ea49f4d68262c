"""Installs seaweedfs from conda-forge into ./env."""

import asyncio
from pathlib import Path

from rattler import VirtualPackage, install, solve

SEAWEEDFS = "seaweedfs ==4.18"


async def main() -> None:
    records = await solve(["conda-forge"], [SEAWEEDFS], virtual_packages=VirtualPackage.detect())
    await install(records, Path("env").resolve(), show_progress=False)


if __name__ == "__main__":
    asyncio.run(main())
