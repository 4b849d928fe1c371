"""The declarations of one file, from its syntax alone."""

import re
from typing import Any

from design import Design
from names import Node
from pyslang.syntax import SyntaxKind, SyntaxNode

# The protocol's kinds of symbol. OpenCode drops a "module" or a "package" from what it finds, so those are classes.
CLASS, INTERFACE, FUNCTION, VARIABLE, CONSTANT, OBJECT, STRUCT = 5, 11, 12, 13, 14, 19, 23
KINDS = [
    (r"^(Module|Program|Package|Class|Checker|Udp|Covergroup)Declaration$", CLASS),
    (r"^InterfaceDeclaration$|^ModportItem$", INTERFACE),
    (r"^(Function|Task|Property|Sequence|Constraint)Declaration$|^ClassMethodPrototype$|^DPIImport$", FUNCTION),
    (r"^TypedefDeclaration$|^TypeAssignment$", STRUCT),
    (r"^HierarchicalInstance$", OBJECT),
    (r"^Declarator$", VARIABLE),
]
KIND_OF = {kind: shown for form, shown in KINDS for kind in SyntaxKind if re.search(form, kind.name)}
# Nothing in these is of use in an outline, and an expression may nest deeper than Python can.
LEAVES = {kind for kind in SyntaxKind if re.search(r"Expression$|^(Always|Initial|Final)\w*Block$", kind.name)}


def outline(design: Design) -> list[dict[str, Any]]:
    return symbols_in(design, design.tree.root)


def symbols_in(design: Design, node: Node) -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = []
    for child in node:
        if not isinstance(child, SyntaxNode) or child.kind in LEAVES:
            continue
        kind = KIND_OF.get(child.kind)
        inner = [] if kind == FUNCTION else symbols_in(design, child)
        symbol = describe(design, child, kind) if kind else None
        found.extend([{**symbol, "children": inner}] if symbol else inner)
    return found


def describe(design: Design, node: Node, kind: int) -> dict[str, Any] | None:
    head = next(
        (
            part
            for field in ("header", "prototype", "method", "decl")
            if (part := getattr(node, field, None)) is not None
        ),
        node,
    )
    name = getattr(head, "name", None)
    token = name.getLastToken() if isinstance(name, SyntaxNode) else name
    if not token or not token.valueText or not design.manager.isFileLoc(token.location):
        return None
    if design.manager.isIncludedFileLoc(token.location) or not (place := design.place(token.location)):
        return None
    selection = design.location(place, len(token.rawText.encode()))["range"]
    last = node.getLastToken()
    ends = [design.written_at(each.location) for each in (node.getFirstToken(), last)]
    start, end = [at[1] if at and at[0] == place[0] else place[1] for at in ends]
    start, end = min(start, place[1]), max(end + len(last.rawText.encode()), place[1] + len(token.rawText.encode()))
    is_constant = kind == VARIABLE and node.parent.kind in (SyntaxKind.ParameterDeclaration, SyntaxKind.EnumType)
    return {
        "name": token.valueText,
        "kind": CONSTANT if is_constant else kind,
        "range": design.location((place[0], start), end - start)["range"],
        "selectionRange": selection,
    }
