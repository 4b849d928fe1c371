"""What to show of a declaration."""

import re
from typing import Any

from design import Design
from names import Node, ancestors
from pyslang.ast import SymbolKind
from pyslang.syntax import SyntaxKind
from uses import Target

MAX_LINES = 40
# These hold a name, and the node around them has the rest of the declaration.
PARTS = {SyntaxKind.Declarator, SyntaxKind.TypeAssignment, SyntaxKind.HierarchicalInstance, SyntaxKind.ModportItem}


def hover(design: Design, target: Target) -> dict[str, Any] | None:
    symbol = target.symbol
    node = target.macro if symbol is None else symbol.syntax
    if not target.is_named:
        return {"code": target.place[0], "facts": []}
    if node is None:
        return None
    if symbol is None or symbol.kind != SymbolKind.EnumValue:
        node = next(each for each in ancestors(node) if each.kind not in PARTS)
    facts = []
    if symbol is not None and symbol.isValue and not symbol.type.isError:
        bits = f", {symbol.type.bitWidth} bits" if symbol.type.bitWidth > 1 else ""
        facts.append(f"{symbol.type if symbol.type.isAlias or not symbol.type.isEnum else 'enum'}{bits}")
    if symbol is not None and symbol.kind in (SymbolKind.Parameter, SymbolKind.EnumValue) and symbol.value != None:
        facts.append(f"= {symbol.value}"[:200])
    return {"code": text_of(design, node), "facts": facts}


def text_of(design: Design, node: Node) -> str:
    """Its head as it is written, with the comment above it and the one after it."""
    last = getattr(node, "header", None) or getattr(node, "prototype", None) or node
    end_token = node.semi if node.kind == SyntaxKind.ClassDeclaration else last.getLastToken()
    start, end = design.written_at(node.getFirstToken().location), design.written_at(end_token.location)
    if not start or not end or start[0] != end[0]:
        return str(last).strip()[:2000]
    text = design.text(start[0])
    before = text[: start[1]].decode(errors="replace").lstrip("\ufeff").split("\n")
    lines = (before.pop() + text[start[1] : (text + b"\n").find(b"\n", end[1])].decode(errors="replace")).splitlines()
    comment: list[str] = []
    while before and re.match(r"\s*//", before[-1]) and len(comment) < MAX_LINES // 2:
        comment.insert(0, before.pop().rstrip())
    shown = [*comment, *lines[:MAX_LINES], *(["..."] if len(lines) > MAX_LINES else [])]
    indent = min((len(line) - len(line.lstrip()) for line in shown if line.strip() and line != "..."), default=0)
    return "\n".join((line if line == "..." else line[indent:])[:300] for line in shown)
