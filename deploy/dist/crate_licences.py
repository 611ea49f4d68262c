"""Prints the licence of every crate in the program, each distinct text once."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], text=True)


def main() -> None:
    tree = cargo("tree", "-p", "quire", "--edges", "normal", "--prefix", "none")
    linked = {" ".join(line.split()[:2]) for line in tree.splitlines()}
    users: dict[str, list[str]] = defaultdict(list)
    for crate in json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", "host-tuple"))["packages"]:
        name = f"{crate['name']} v{crate['version']}"
        if name in linked and crate["source"]:
            print(f"{name}: {crate['license']}, {crate['repository']}")
            for file in sorted(Path(crate["manifest_path"]).parent.rglob("*")):
                if file.is_file() and file.name.upper().startswith(("LICEN", "COPYING", "NOTICE")):
                    users[file.read_text("utf-8", "replace")].append(name)
    # Its crate is used only while building, so the list above lacks it.
    print("OpenSSL: Apache-2.0, as Quire is, https://github.com/openssl/openssl")
    for text, names in users.items():
        print(f"\n==== {', '.join(names)}\n\n{text}")


if __name__ == "__main__":
    main()
