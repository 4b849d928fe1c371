"""For the judge: where each name that stands before a dot is declared, if no scope above its module can be meant.

It takes a JSON file with the sources, and the names as [file, offset, name]. For each it prints null, or
[file, line, whether it is the type of a port].
"""

import json
import sys
from typing import Any

from design import Design, Place
from names import Names
from pyslang.ast import SymbolKind
from pyslang.syntax import SyntaxKind
from uses import declared_at, tokens_named


def is_local(names: Names, node: Any, symbol: Any) -> bool:
    """After the name of a scope, a simulator that does not find the rest goes on to look in the modules above."""
    if node.kind == SyntaxKind.InterfacePortHeader:
        return True
    if symbol.kind != SymbolKind.InterfacePort:
        return bool(symbol.isValue)
    if node.parent.kind != SyntaxKind.ScopedName:
        return False
    member = names.resolve(node.parent.right, node.parent.right.getFirstToken())
    return member is not None and (member.isValue or member.kind in (SymbolKind.Subroutine, SymbolKind.Modport))


with open(sys.argv[1], encoding="utf-8") as file:
    question = json.load(file)
design = Design(question["sources"], {})
names = Names(design)
found: dict[Place | None, tuple[str, int, bool]] = {}
for name in {name for _, _, name in question["names"]}:
    for node, token in tokens_named(design, name):
        symbol = names.resolve(node, token)
        place = declared_at(design, symbol)
        if place and is_local(names, node, symbol):
            is_port_type = node.kind == SyntaxKind.InterfacePortHeader
            found[design.place(token.location)] = (place[0], design.position(place)["line"] + 1, is_port_type)
print(json.dumps([found.get((path, offset)) for path, offset, _ in question["names"]]))
