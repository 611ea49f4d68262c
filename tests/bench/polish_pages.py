"""A Polish page, printed and then scanned in several ways. Run alone, it prints the tests' page: tests/scans."""

import textwrap
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

Image, ImageDraw, ImageFilter, ImageFont = (
    import_module(f"PIL.{name}") for name in ("Image", "ImageDraw", "ImageFilter", "ImageFont")
)
numpy = import_module("numpy")

SCANS = Path(__file__).parent.parent / "scans"
TEXT = (SCANS / "lease.txt").read_text("utf-8")
FACES = ("Serif", "Sans")
A4_AT_300_DPI = (2480, 3508)


def printed(face: str) -> Any:
    def font(weight: str, points: int) -> Any:
        return ImageFont.truetype(f"Liberation{face}-{weight}.ttf", points * 300 // 72)

    page = Image.new("L", A4_AT_300_DPI, 255)
    title, *paragraphs = TEXT.strip().split("\n\n")
    pen, y = ImageDraw.Draw(page), 450
    pen.text((260, 300), title, font=font("Bold", 16))
    for paragraph in paragraphs:
        for line in textwrap.wrap(paragraph, 86):
            pen.text((260, y), line, font=font("Regular", 11))
            y += 62
        y += 40
    return page


def scanned(page: Any, light: Any = 0.94) -> Any:
    levels = (numpy.asarray(page.filter(ImageFilter.GaussianBlur(0.8))) * 0.88 + 30) * light
    grain = numpy.random.default_rng(0).normal(0, 5, levels.shape)
    return Image.fromarray((levels + grain).clip(0, 255).astype("uint8"))


def shadow(page: Any) -> Any:
    across, down = numpy.linspace(1, 0.4, page.width), numpy.linspace(0.75, 1, page.height)
    return numpy.outer(down, across)


def faxed(page: Any) -> Any:
    """Standard resolution is 204 by 98 dots an inch, in black and white, after a dirty scan."""
    small = page.filter(ImageFilter.GaussianBlur(1.5)).resize((1687, 1146), Image.BOX)
    levels = numpy.asarray(small) + numpy.random.default_rng(0).normal(0, 40, (1146, 1687))
    return Image.fromarray(levels > 128).convert("L").resize((1687, 2386))


def turned(degrees: float) -> Callable[[Any], Any]:
    return lambda page: scanned(page.rotate(degrees, Image.BICUBIC, expand=True, fillcolor=255))


WAYS: dict[str, Callable[[Any], Any]] = {
    "clean": scanned,
    "5 degrees of skew": turned(5),
    "uneven light": lambda page: scanned(page, shadow(page)),
    "turned 90": turned(90),
    "turned 180": turned(180),
    "turned 270": turned(270),
    "150 dpi": lambda page: scanned(page).reduce(2),
    "fax": faxed,
}

if __name__ == "__main__":
    printed("Serif").crop((160, 200, 2160, 1900)).save(SCANS / "lease.png", optimize=True)
