"""Declarations that slang makes no symbol for: those in a generate loop that never runs."""

from collections.abc import Iterator
from typing import Any

from pyslang.syntax import SyntaxKind, SyntaxNode

BLOCKS = {SyntaxKind.GenerateBlock, SyntaxKind.SequentialBlockStatement, SyntaxKind.ParallelBlockStatement}
# The name that one of these declares is in the scope around it.
DECLARING = {SyntaxKind.Declarator, SyntaxKind.InstanceName, SyntaxKind.TypedefDeclaration, SyntaxKind.TypeAssignment}
OWN_SCOPES = {*BLOCKS, SyntaxKind.StructType, SyntaxKind.UnionType, SyntaxKind.FunctionDeclaration}


class Written:
    """As much of a symbol as its text gives."""

    kind = None
    isType = isValue = isScope = False

    def __init__(self, syntax: Any, token: Any) -> None:
        self.syntax, self.location = syntax, token.location


def declarations_in(node: Any) -> Iterator[Any]:
    for child in node:
        if (
            isinstance(child, SyntaxNode)
            and child.kind not in OWN_SCOPES
            and not child.kind.name.endswith("Expression")
        ):
            if child.kind in DECLARING:
                yield child
            yield from declarations_in(child)


def written_in(node: Any, name: str) -> Written | None:
    if node.kind == SyntaxKind.LoopGenerate and node.genvar and node.identifier.valueText == name:
        return Written(node, node.identifier)
    if node.kind not in BLOCKS and node.kind != SyntaxKind.ForLoopStatement:
        return None
    return next((Written(each, each.name) for each in declarations_in(node) if each.name.valueText == name), None)
