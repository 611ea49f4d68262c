"""PDFs that are too long or too large to keep in the repository."""


def build(words, pages, padding=b""):
    """Every page shows `words`. The padding is a stream that nothing refers to."""
    return assemble([f"BT /F 12 Tf 20 50 Td ({words}) Tj ET".encode()] * pages, padding)


def assemble(contents, padding=b""):
    """A page for each content stream. Equal streams are stored once."""
    numbers = {content: number for number, content in enumerate(dict.fromkeys(contents), 4)}
    pages = len(contents)
    kids = " ".join(f"{4 + len(numbers) + n} 0 R" for n in range(pages))
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {pages}/Kids[{kids}]{font}>>".encode(),
        stream(padding),
        *map(stream, numbers),
        *[b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 100]/Contents %d 0 R>>" % numbers[it] for it in contents],
    ]
    pdf = bytearray(b"%PDF-1.4\n")
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(pdf):010} 00000 n \n"
        pdf += b"%d 0 obj %b endobj\n" % (number, content)
    pdf += f"{table}trailer <</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(pdf)}\n%%EOF\n".encode()
    return bytes(pdf)


def stream(content):
    return b"<</Length %d>> stream\n%b\nendstream" % (len(content), content)


def long_pdf():
    """With `--ocr force`, it outlasts any test."""
    return build("One page of a long scan", pages=9000)


def large_pdf(words, megabytes):
    return build(words, pages=2, padding=bytes(megabytes * 1_000_000))
