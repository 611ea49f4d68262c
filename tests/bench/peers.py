"""Converts files with another engine. Usage: peers.py PEER OUT FILE..."""

import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

Convert = Callable[[Path], str]


def liteparse() -> Convert:
    options = {"output_format": "markdown", "image_mode": "off", "extract_links": False, "ocr_enabled": False}
    parser = import_module("liteparse").LiteParse(num_workers=1, quiet=True, **options)
    return lambda file: str(parser.parse(file).text)


def pdfium() -> Convert:
    """The text layer with no structure: the floor for any reader built on PDFium."""
    library = import_module("pypdfium2")
    return lambda file: "\n".join(page.get_textpage().get_text_range() for page in library.PdfDocument(file))


def main() -> None:
    name, out, *files = sys.argv[1:]
    convert = {"liteparse": liteparse, "pdfium": pdfium}[name]()
    Path(out).mkdir(parents=True, exist_ok=True)
    for file in map(Path, files):
        Path(out, file.name + ".md").write_text(convert(file), "utf-8")


if __name__ == "__main__":
    main()
