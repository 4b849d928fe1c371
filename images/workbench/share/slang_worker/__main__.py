"""Answers the language server's questions with slang: one JSON object a line, each way."""

import json
import sys
from typing import Any

from design import Design
from hover import hover
from names import Names
from outline import outline
from uses import Target, references, target_at


class Worker:
    """Keeps the last design, since most questions come with no edit between them."""

    def __init__(self) -> None:
        self.names: Names | None = None

    def answer(self, question: dict[str, Any]) -> Any:
        sources, overlays, ask = question["sources"], question["overlays"], question["ask"]
        if ask == "symbols":
            alone = [Design({**sources, "files": [file]}, overlays) for file in sources["files"]]
            return [outline(design) for design in alone]
        if not (self.names and self.names.design.is_of(sources, overlays)):
            self.names = Names(Design(sources, overlays))
        design = self.names.design
        if ask == "diagnostics":
            return design.diagnostics()

        target: Target | None = target_at(self.names, question["file"], question["position"])
        if not target:
            return None
        if ask == "hover":
            return hover(design, target)
        if ask == "definition":
            return [design.location(target.place, len(target.name.encode()) if target.is_named else 0)]
        return references(self.names, target, question["includeDeclaration"])


worker = Worker()
for line in sys.stdin:
    try:
        reply = {"answer": worker.answer(json.loads(line))}
    except (OSError, RuntimeError, ValueError) as error:
        reply = {"error": str(error)}
    print(json.dumps(reply), flush=True)
