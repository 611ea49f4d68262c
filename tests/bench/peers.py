"""Converts files with another engine. Usage: peers.py PEER OUT FILE..."""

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


def docling_chunks() -> Convert:
    """Its default tokenizer is Quire's. One document of each format is read first, to load what that needs."""
    converter = import_module("docling.document_converter").DocumentConverter()
    tokenizers = import_module("docling_core.transforms.chunker.tokenizer.huggingface")
    tokenizer = tokenizers.HuggingFaceTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2", 512)
    chunker = import_module("docling.chunking").HybridChunker(tokenizer=tokenizer)

    def convert(file: Path) -> str:
        return "\n".join(map(chunker.contextualize, chunker.chunk(converter.convert(file).document)))

    for first in {Path(file).suffix: Path(file) for file in sys.argv[3:]}.values():
        convert(first)
    return convert


def main() -> None:
    name, out, *files = sys.argv[1:]
    convert = {"liteparse": liteparse, "pdfium": pdfium, "docling-chunks": docling_chunks}[name]()
    Path(out).mkdir(parents=True, exist_ok=True)
    start = time.perf_counter()
    for file in map(Path, files):
        Path(out, file.name + ".md").write_text(convert(file), "utf-8")
    Path(out, "seconds").write_text(str(time.perf_counter() - start))


if __name__ == "__main__":
    main()
