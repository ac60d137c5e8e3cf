"""Korean letters for readers whose machine has no font with them."""

import re
from base64 import b64encode
from io import BytesIO

_HANGUL = re.compile("[\u3131-\u318e\uac00-\ud7a3]")


def hangul_style(page: str) -> str:
    """A style element that embeds just the Korean letters on the page, or nothing."""
    letters = set(_HANGUL.findall(page))
    if not letters:
        return ""
    from fontTools import subset, ttLib  # type: ignore[import-untyped]

    from hemicycle.plot.style import korean_font

    subsetter = subset.Subsetter(subset.Options(hinting=False))
    subsetter.populate(text="".join(letters))
    file = BytesIO()
    with ttLib.TTFont(korean_font(), recalcTimestamp=False) as font:
        subsetter.subset(font)
        font.save(file)
    source = f"url(data:font/ttf;base64,{b64encode(file.getvalue()).decode()})"
    face = f"font-family: Hangul; unicode-range: U+3131-318E, U+AC00-D7A3; src: {source};"
    return f"<style>@font-face {{ {face} }}</style>"
