"""Prints the text of each page of a PDF as JSON."""

import json
import sys
from typing import Any

import pypdfium2
from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

document = pypdfium2.PdfDocument(sys.argv[1])
bookmarks: dict[int | None, list[str]] = {}
for bookmark in document.get_toc():
    place = bookmark.get_dest()
    bookmarks.setdefault(place.get_index() if place else None, []).append(bookmark.get_title())

pages: list[dict[str, Any]] = []
heading = ""
for index, page in enumerate(document):
    # PDFium leaves this where it joined a word that was split at a line's end.
    text = page.get_textpage().get_text_range().replace("\ufffe", "").replace("\x02", "")
    has_picture = len(text) < 100 and any(True for _ in page.get_objects([FPDF_PAGEOBJ_IMAGE]))
    own = bookmarks.get(index, [])
    # A page that starts with a bookmark's words has nothing of the section before.
    if own and (not heading or own[0] in text[:200]):
        heading = own[0]
    pages.append({"text": text, "heading": heading, "hasPicture": has_picture})
    heading = own[-1] if own else heading
    page.close()
print(json.dumps(pages))
