"""Converts files with another engine. Usage: peers.py PEER OUT FILE..."""

import os
import re
import subprocess
import sys
import time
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


def tesseract() -> Convert:
    """On one thread, told the languages with which the file's name starts, as in `pol+eng-1.png`."""
    os.environ["OMP_THREAD_LIMIT"] = "1"
    languages = re.compile(r"[a-z]{3}(\+[a-z]{3})*")

    def convert(file: Path) -> str:
        named = next(languages.finditer(file.name))[0]
        return subprocess.check_output(["tesseract", file, "-", "-l", named], text=True)

    return convert


def docling_chunks() -> Convert:
    """Its default tokenizer is Quire's. One document of each format is read first, to load what that needs."""
    # Where it finds LibreOffice, it starts it for each drawing, and is thirty times slower on DOCX.
    os.environ["PATH"] = ""
    formats = import_module("docling.datamodel.base_models").InputFormat
    allowed = [formats.DOCX, formats.PPTX, formats.XLSX, formats.HTML]
    converter = import_module("docling.document_converter").DocumentConverter(allowed_formats=allowed)
    tokenizers = import_module("docling_core.transforms.chunker.tokenizer.huggingface")
    tokenizer = tokenizers.HuggingFaceTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2", 512)
    chunker = import_module("docling.chunking").HybridChunker(tokenizer=tokenizer)

    def convert(file: Path) -> str:
        document = converter.convert(file, raises_on_error=False).document
        return "\n".join(map(chunker.contextualize, chunker.chunk(document)))

    for first in {Path(file).suffix: Path(file) for file in sys.argv[3:]}.values():
        convert(first)
    return convert


def main() -> None:
    name, out, *files = sys.argv[1:]
    convert = {"liteparse": liteparse, "pdfium": pdfium, "tesseract": tesseract, "docling-chunks": docling_chunks}[
        name
    ]()
    Path(out).mkdir(parents=True, exist_ok=True)
    start = time.perf_counter()
    for file in map(Path, files):
        Path(out, file.name + ".md").write_text(convert(file), "utf-8")
    Path(out, "seconds").write_text(str(time.perf_counter() - start))


if __name__ == "__main__":
    main()
