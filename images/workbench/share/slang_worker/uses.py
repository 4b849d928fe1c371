"""Finds the names in a design's text: the one at a place, and all that stand for the same thing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from design import Design, Place
from names import DEFINITIONS, Names, Node, Symbol
from pyslang.ast import SymbolKind
from pyslang.parsing import Token, TokenKind, TriviaKind
from pyslang.syntax import SyntaxKind, SyntaxNode

CONTAINERS = {*DEFINITIONS, SyntaxKind.CompilationUnit, SyntaxKind.PackageDeclaration, SyntaxKind.ClassDeclaration}
DEFINE = re.compile(rb"`define\s(?:\\\r?\n|.)*")
NAME = re.compile(rb"\\\S+|[A-Za-z_][\w$]*")
# Leaving out the many kinds that hold only other nodes saves most of the calls from slang.
WITH_NAMES = [
    kind
    for kind in SyntaxKind
    if kind == SyntaxKind.MemberAccessExpression
    or not re.search(r"Expression$|Statement$|Expr$|List$|^ScopedName$|Argument$(?<!NamedArgument)|Select$", kind.name)
]


@dataclass
class Target:
    name: str
    # Of its declaration.
    place: Place
    symbol: Symbol = None
    # The `define, for a macro.
    macro: Node = None
    # An included file has no name at its place.
    is_named: bool = True


def tokens_named(design: Design, name: str) -> list[tuple[Node, Token]]:
    """Each token of a name, with the node that has it."""
    found: list[tuple[Node, Token]] = []

    def take(node: Node) -> None:
        for child in node:
            if type(child) is Token and child.valueText == name and child.kind == TokenKind.Identifier:
                found.append((node, child))

    takers = dict.fromkeys(WITH_NAMES, take)
    # A call from slang for each node of UVM takes seconds, so what cannot hold the name is passed over.
    word = re.escape(name.encode())
    macros = b"`" if is_in_macro(design, word) else b"`include"
    may_hold = re.compile(rb"%s(?![\w$])|%s" % (word, macros))

    def search(node: Node) -> None:
        start, end = [design.written_at(each.location) for each in (node.getFirstToken(), node.getLastToken())]
        if start and end and start[0] == end[0] and start <= end:
            text = design.text(start[0])
            # A macro's call may reach beyond the first and the last token that it gives.
            is_plain = all(
                design.manager.isFileLoc(each.location) for each in (node.getFirstToken(), node.getLastToken())
            )
            if not may_hold.search(text, *((start[1], end[1] + len(word) + 1) if is_plain else ())):
                return
        if node.kind not in CONTAINERS:
            return node.visit(lookup_table=takers)
        take(node)
        for child in node:
            if isinstance(child, SyntaxNode):
                search(child)

    search(design.tree.root)
    return found


def is_in_macro(design: Design, word: bytes) -> bool:
    bodies = (body for path in design.files for body in DEFINE.findall(design.text(path)))
    return any(re.search(rb"\b%s\b" % word, body) for body in bodies)


def declared_at(design: Design, symbol: Symbol) -> Place | None:
    """A method with a prototype is one thing, which its body defines. So is a port with a net of its name."""
    if symbol is None:
        return None
    if symbol.kind == SymbolKind.Subroutine and hasattr(symbol.syntax, "prototype"):
        return design.written_at(symbol.syntax.prototype.name.getLastToken().location)
    return design.written_at(symbol.location)


def target_at(names: Names, path: str, position: dict[str, int]) -> Target | None:
    design = names.design
    if path not in design.files:
        return None
    text, offset = design.text(path), design.offset(path, position)
    for each in design.tree.getIncludeDirectives():
        at = design.place(each.syntax.fileName.location)
        if each.buffer and at and at[0] == path and 0 <= offset - at[1] <= len(each.syntax.fileName.rawText.encode()):
            return Target(each.path, (design.path_of(each.buffer.id), 0), is_named=False)

    offset += text[offset : offset + 1] == b"`"
    line = max(text.rfind(b"\n", 0, offset), text.rfind(b"\r", 0, offset)) + 1
    word = next((each for each in NAME.finditer(text, line) if each.end() >= offset), None)
    if not word or word.start() > offset:
        return None
    name = word[0].decode(errors="replace").removeprefix("\\")
    for node, token in tokens_named(design, name):
        if design.place(token.location) == (path, word.start()):
            symbol = names.resolve(node, token)
            if place := declared_at(design, symbol):
                return Target(name, place, symbol)
    if not re.search(rb"`(|(define|undef|ifn?def|elsif)\s+)$", text[line : word.start()]):
        return None
    uses = dict(macro_uses(design, name))
    macro = uses.get((path, word.start()))
    place = design.place(macro.name.location) if macro is not None else None
    return Target(name, place, macro=macro) if place else None


def tokens_in(node: Node) -> list[Token]:
    found: list[Token] = []
    node.visit(lambda each: found.append(each) if type(each) is Token else None)
    return found


def macro_uses(design: Design, name: str) -> Iterator[tuple[Place, Node]]:
    """Each place that has a macro's name, with the `define that is in force there."""
    trivia = (each for token in tokens_in(design.tree.root) for each in token.trivia)
    directives = [each.syntax() for each in trivia if each.kind == TriviaKind.Directive]
    defines = [each for each in directives if each.kind == SyntaxKind.DefineDirective and each.name.valueText == name]
    current = defines[0] if defines else None
    for directive in directives if defines else []:
        current = directive if directive in defines else current
        tokens = tokens_in(directive)
        is_about_macros = re.search("^(IfN?Def|ElsIf|Undef)Directive", directive.kind.name) or directive in defines
        for token in tokens[: 2 if is_about_macros else None]:
            is_use = token.rawText == f"`{name}"
            place = design.place(token.location) if is_use or (is_about_macros and token.rawText == name) else None
            if place:
                yield (place[0], place[1] + is_use), current


def references(names: Names, target: Target, with_declaration: bool) -> list[dict[str, Any]]:
    design = names.design
    if not target.is_named:
        return []
    if target.macro is not None:
        places = {place for place, _ in macro_uses(design, target.name)}
    else:
        places = {
            place
            for node, token in tokens_named(design, target.name)
            if target.place
            in (declared_at(design, names.resolve(node, token)), declared_at(design, names.connected(node)))
            and (place := design.place(token.location))
        }
    # A name that a macro pastes together stands nowhere in the text.
    spelt = re.compile(rb"\\?" + re.escape(target.name.encode()) + rb"(?![\w$])")
    words = [(place, spelt.match(design.text(place[0]), place[1])) for place in sorted(places)]
    return [
        design.location(at, len(word[0])) for at, word in words if word and (with_declaration or at != target.place)
    ]
