"""A LlamaIndex reader. Needs `pip install quire-convert[llama-index]`."""

from collections.abc import Iterable, Iterator
from typing import Any, Unpack

from llama_index.core.readers.base import BaseReader
from llama_index.core.schema import Document

from ._converter import Converter, Options, Source, _shared
from ._loading import Unit, listed, pieces

# Enough for a language model to cite; offsets and boxes would only use up its context.
SHOWN_TO_THE_MODEL = ("source", "attachment", "page", "clause")


class QuireReader(BaseReader):
    """Gives one LlamaIndex document for each chunk, page or whole document. It also serves as a `file_extractor`."""

    def __init__(self, *, unit: Unit = "chunks", converter: Converter = _shared, **options: Unpack[Options]) -> None:
        self._unit: Unit = unit
        self._converter = converter
        self._options = options

    def lazy_load_data(
        self, file: Source | Iterable[Source], extra_info: dict[str, Any] | None = None
    ) -> Iterator[Document]:
        for document in self._converter.convert_many(listed(file), **self._options):
            for piece in pieces(document, self._unit):
                metadata = piece.metadata | (extra_info or {})
                yield Document(
                    id_=piece.id,
                    text=piece.text,
                    metadata=metadata,
                    # The text already fills the token budget.
                    excluded_embed_metadata_keys=list(metadata),
                    excluded_llm_metadata_keys=[name for name in piece.metadata if name not in SHOWN_TO_THE_MODEL],
                )
