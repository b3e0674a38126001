"""The one spelling that models see for text that can be typed in several ways."""

import unicodedata

_PLAIN = str.maketrans(
    {
        **dict.fromkeys("\u2018\u2019\u201a\u201b\u02bc\u00b4", "'"),
        **dict.fromkeys("\u201c\u201d\u201e\u201f", '"'),
        **dict.fromkeys("\u2010\u2011", "-"),
        **dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff"),
        "\u2026": "...",
    }
)


def normalize(form: str) -> str:
    """Compose accents, straighten quotes and drop invisible marks. Case is kept."""
    if form.isascii():
        return form
    return unicodedata.normalize("NFC", form).translate(_PLAIN) or form
