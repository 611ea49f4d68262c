"""A LangChain loader. Needs `pip install quire-convert[langchain]`."""

from collections.abc import Iterable, Iterator
from typing import Unpack

from langchain_core.document_loaders import BaseLoader
from langchain_core.documents import Document

from ._converter import Converter, Options, Source, _shared
from ._loading import Unit, listed, pieces


class QuireLoader(BaseLoader):
    """Gives one LangChain document for each chunk, page or whole document. A chunk's content is its `embed_text`."""

    def __init__(
        self,
        file_path: Source | Iterable[Source],
        *,
        unit: Unit = "chunks",
        converter: Converter = _shared,
        **options: Unpack[Options],
    ) -> None:
        self._sources = listed(file_path)
        self._unit: Unit = unit
        self._converter = converter
        self._options = options

    def lazy_load(self) -> Iterator[Document]:
        for document in self._converter.convert_many(self._sources, **self._options):
            for piece in pieces(document, self._unit):
                yield Document(id=piece.id, page_content=piece.text, metadata=piece.metadata)
