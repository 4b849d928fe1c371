"""What a name in the text stands for.

slang binds only the expressions that it elaborates, and keeps no trace of the names in types. So a name is looked up
from its place in the syntax, which works in a dead branch and beside an error too.
"""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from design import Design
from pyslang.ast import Lookup, LookupFlags, SymbolKind
from pyslang.syntax import SyntaxKind, SyntaxNode
from written import Written, written_in

# pyslang's classes for these share no type that has their fields.
Node = Any
Symbol = Any

DEFINITIONS = {SyntaxKind.ModuleDeclaration, SyntaxKind.InterfaceDeclaration, SyntaxKind.ProgramDeclaration}
SIMPLE_NAMES = {SyntaxKind.IdentifierName, SyntaxKind.IdentifierSelectName, SyntaxKind.ClassName}
# Their one name is that of a module or an interface.
NAMING_A_DEFINITION = {
    SyntaxKind.InterfacePortHeader,
    SyntaxKind.VirtualInterfaceType,
    SyntaxKind.HierarchyInstantiation,
}
# What stands for another symbol, and the field that has it.
STANDS_FOR = {
    SymbolKind.TransparentMember: "wrapped",
    SymbolKind.ExplicitImport: "importedSymbol",
    SymbolKind.Port: "internalSymbol",
    SymbolKind.ModportPort: "internalSymbol",
    SymbolKind.MethodPrototype: "subroutine",
}


def behind(symbol: Symbol) -> Symbol:
    while symbol is not None and (inner := getattr(symbol, STANDS_FOR.get(symbol.kind, ""), None)) is not None:
        symbol = inner
    return symbol


def ancestors(node: Node) -> Iterator[Node]:
    while node is not None:
        yield node
        node = node.parent


class Names:
    def __init__(self, design: Design) -> None:
        self.design = design
        self._scopes: dict[Node, Symbol] = {}
        self._inner: dict[Symbol, dict[Node, Symbol]] = {}
        self._bodies: dict[str, Symbol] = {}
        self._compilations: list[Any] = []

    def resolve(self, node: Node, token: Any) -> Symbol:
        """The symbol that a token of this node names or declares."""
        name, kind = token.valueText, node.kind
        if kind in SIMPLE_NAMES:
            return self._name(node)
        if kind == SyntaxKind.MemberAccessExpression:
            return self._member(self._value(node.left), name)
        if kind in NAMING_A_DEFINITION or kind in (
            SyntaxKind.ModuleHeader,
            SyntaxKind.InterfaceHeader,
            SyntaxKind.ProgramHeader,
        ):
            return self._definition(name) or self._lookup(node, name)
        if kind == SyntaxKind.Declarator and node.parent.kind == SyntaxKind.StructUnionMember:
            return Written(node, token)
        if kind == SyntaxKind.PackageHeader:
            return self._package(name)
        if kind == SyntaxKind.PackageImportItem:
            package = self._package(node.package.valueText)
            return package if token.location == node.package.location else self._member(package, name)
        if kind in (SyntaxKind.NamedPortConnection, SyntaxKind.NamedParamAssignment):
            return self._member(self._given_to(node), name)
        if kind == SyntaxKind.NamedArgument:
            call = node.parent.parent
            return self._member(self._value(call.left), name) if call.kind == SyntaxKind.InvocationExpression else None
        if kind == SyntaxKind.DotMemberClause:
            owner = getattr(node.parent, "nameOrKeyword", None) or getattr(node.parent, "name", None)
            return self._member(self._definition(owner.valueText), name) if owner else None
        if kind == SyntaxKind.NamedBlockClause and node.parent.kind in DEFINITIONS:
            return self._definition(name)
        if kind == SyntaxKind.NamedBlockClause and node.parent.kind == SyntaxKind.PackageDeclaration:
            return self._package(name)
        return self._lookup(node, name)

    def connected(self, node: Node) -> Symbol:
        """`.name` with no brackets is also a use of the signal of that name."""
        is_bare = node.kind == SyntaxKind.NamedPortConnection and not node.openParen
        return self._lookup(node, node.name.valueText) if is_bare else None

    def _package(self, name: str) -> Symbol:
        self._root()
        return self.design.compilation.getPackage(name)

    def _root(self) -> Symbol:
        return self.design.compilation.getRoot()

    def _definition(self, name: str) -> Symbol:
        return self.design.compilation.tryGetDefinition(name, self._root()).definition

    def _body(self, name: str) -> Symbol:
        """The inside of a module. One that the design instantiates has its real parameters, and so its real types."""
        if not self._bodies:
            self._collect(self._root())
        if name not in self._bodies and self._definition(name):
            self._compilations.append(self.design.compile({name}, []))
            self._collect(self._compilations[-1].getRoot())
        return self._bodies.setdefault(name, None)

    def _collect(self, scope: Symbol) -> None:
        pending = [scope]
        while pending:
            for member in pending.pop():
                if member.kind == SymbolKind.Instance and self._bodies.get(member.definition.name) is None:
                    self._bodies[member.definition.name] = member.body
                    pending.append(member.body)
                elif member.kind in (SymbolKind.InstanceArray, SymbolKind.GenerateBlock, SymbolKind.GenerateBlockArray):
                    pending.append(member)

    def _scope(self, node: Node) -> Symbol:
        """The innermost scope around a node."""
        chain = []
        for each in ancestors(node):
            if each in self._scopes:
                break
            chain.append(each)
        for each in reversed(chain):
            outer = self._scopes.get(each.parent)
            self._scopes[each] = next(
                (scope for scope in (self._opened_by(each, outer), outer) if scope is not None), None
            )
        return self._scopes[node]

    def _opened_by(self, node: Node, outer: Symbol) -> Symbol:
        if node.parent is None:
            self._root()
            return self.design.compilation.getCompilationUnits()[0]
        if node.kind in DEFINITIONS:
            return self._body(node.header.name.valueText)
        if node.kind == SyntaxKind.PackageDeclaration:
            return self._package(node.header.name.valueText)
        if node.kind == SyntaxKind.BindDirective and node.target.kind == SyntaxKind.IdentifierName:
            return self._body(node.target.identifier.valueText)
        if outer is None:
            return None
        if node.kind in (SyntaxKind.FunctionDeclaration, SyntaxKind.TaskDeclaration, SyntaxKind.ConstraintDeclaration):
            name = node.name if node.kind == SyntaxKind.ConstraintDeclaration else node.prototype.name
            if name.kind == SyntaxKind.ScopedName:
                owner = self._inside(Lookup.unqualified(outer, name.getFirstToken().valueText))
                return self._inside(self._member(owner, name.getLastToken().valueText), is_called=False)
        if outer not in self._inner:
            self._inner[outer] = dict(self._scopes_in(outer))
        return self._inner[outer].get(node)

    def _scopes_in(self, scope: Symbol) -> Iterator[tuple[Node, Symbol]]:
        for member in reversed(list(scope)):
            syntax = member.syntax
            if member.kind == SymbolKind.GenericClassDef:
                yield syntax, self._inside(member)
            elif member.kind == SymbolKind.CovergroupType:
                yield syntax, member.body
            elif member.isScope and syntax is not None:
                yield syntax, member
                if syntax.parent.kind in (SyntaxKind.ClassMethodDeclaration, SyntaxKind.ClassMethodPrototype):
                    yield syntax.parent, member

    def _lookup(self, node: Node, name: str) -> Symbol:
        scope = self._scope(node)
        if scope is None:
            return None
        if scope.kind == SymbolKind.GenerateBlockArray:
            for outer in takewhile(lambda each: self._scopes[each] is scope, ancestors(node)):
                if written := written_in(outer, name):
                    return written
        found = Lookup.unqualified(scope, name)
        if found is None:
            found = Lookup.unqualified(scope, name, LookupFlags.AllowDeclaredAfter)
        # Inside a function, its name is that of its result too.
        if found is not None and found.kind == SymbolKind.Variable:
            for outer in ancestors(node):
                if outer.kind == SyntaxKind.FunctionDeclaration and self._scopes[outer].location == found.location:
                    return self._scopes[outer]
        if found is not None and found.kind == SymbolKind.Parameter:
            # In a generate loop, a parameter stands for the genvar.
            for outer in ancestors(node):
                if outer.kind == SyntaxKind.LoopGenerate and not outer.genvar and outer.identifier.valueText == name:
                    return self._lookup(outer.parent, name)
        if found is None and scope.kind == SymbolKind.InstanceBody:
            found = scope.findPort(name)
        return behind(found)

    def _name(self, node: Node) -> Symbol:
        name, parent = node.identifier.valueText, node.parent
        if parent.kind == SyntaxKind.ScopedName and parent.right is node:
            return self._member(self._value(parent.left), name)
        if parent.kind == SyntaxKind.AssignmentPatternItem and parent.key is node:
            field = self._member(self._pattern_type(parent), name)
            if field is not None:
                return field
        for outer in ancestors(parent):
            # In `item.randomize() with { ... }`, the item's members come first.
            if outer.kind == SyntaxKind.ArrayOrRandomizeMethodExpression and outer.constraints in ancestors(node):
                method = getattr(outer.method, "left", outer.method)
                member = self._member(self._value(getattr(method, "left", None)), name)
                if member is not None:
                    return member
        found = self._lookup(node, name)
        if parent.kind == SyntaxKind.ScopedName and parent.separator.rawText == "::" and not (found and found.isType):
            return found if found and found.kind == SymbolKind.GenericClassDef else self._package(name)
        return found if found is not None else self._definition(name)

    def _value(self, node: Node) -> Symbol:
        """The symbol whose members may follow an expression."""
        if not isinstance(node, SyntaxNode):
            return None
        kind = node.kind
        if kind in SIMPLE_NAMES:
            return self._name(node)
        if kind == SyntaxKind.ScopedName:
            return self._value(node.right)
        if kind == SyntaxKind.MemberAccessExpression:
            return self.resolve(node, node.name)
        if kind in (SyntaxKind.ElementSelectExpression, SyntaxKind.InvocationExpression, SyntaxKind.CastExpression):
            return self._value(node.left)
        if kind == SyntaxKind.ParenthesizedExpression:
            return self._value(node.expression)
        if kind == SyntaxKind.NamedType:
            return self._value(node.name)
        if kind == SyntaxKind.RootScope:
            return self._root()
        if kind == SyntaxKind.UnitScope:
            return self._scope(self.design.tree.root)
        if kind in (SyntaxKind.ThisHandle, SyntaxKind.SuperHandle):
            scope = self._scope(node)
            own = Lookup.getContainingClass(scope)[0] if scope is not None else None
            return own if kind == SyntaxKind.ThisHandle or own is None else own.baseClass
        return None

    def _given_to(self, node: Node) -> Symbol:
        """The module or class that a named port or parameter belongs to."""
        for outer in ancestors(node):
            if outer.kind == SyntaxKind.HierarchyInstantiation:
                return self._definition(outer.type.valueText)
            if outer.kind == SyntaxKind.VirtualInterfaceType:
                return self._definition(outer.name.valueText)
            if outer.kind == SyntaxKind.ClassName:
                return self._name(outer)
        return None

    def _pattern_type(self, item: Node) -> Symbol:
        """What an assignment pattern is a value of."""
        for outer in ancestors(item.parent):
            if outer.kind == SyntaxKind.AssignmentPatternExpression and outer.type is not None:
                return self._value(outer.type)
            if outer.kind == SyntaxKind.AssignmentPatternItem and outer.key.kind == SyntaxKind.IdentifierName:
                return self._name(outer.key)
            if outer.kind in (SyntaxKind.AssignmentExpression, SyntaxKind.NonblockingAssignmentExpression):
                return self._value(outer.left)
            if outer.kind in (SyntaxKind.Declarator, SyntaxKind.NamedPortConnection, SyntaxKind.NamedParamAssignment):
                return self.resolve(outer, outer.name)
            if outer.kind in (SyntaxKind.FunctionDeclaration, SyntaxKind.ClassMethodDeclaration):
                return self._scope(outer).returnType if hasattr(self._scope(outer), "returnType") else None
        return None

    def _member(self, owner: Symbol, name: str) -> Symbol:
        if owner is None:
            return None
        # A subroutine's members are its arguments, or else those of what it returns.
        for scope in (self._inside(owner, is_called=False), self._inside(owner)):
            found = scope.find(name) if scope is not None else None
            if found is None and hasattr(scope, "findPort"):
                found = scope.findPort(name)
            if found is not None:
                return behind(found)
        return None

    def _inside(self, symbol: Symbol, is_called: bool = True) -> Symbol:
        """The scope that a dot or :: after a symbol leads to. An array stands for its elements."""
        while symbol is not None:
            kind = symbol.kind
            if kind == SymbolKind.Instance:
                return symbol.body
            if kind == SymbolKind.Definition:
                return self._body(symbol.name)
            if kind == SymbolKind.UninstantiatedDef:
                return self._body(symbol.definitionName)
            if isinstance(symbol, Written):
                symbol = self._value(
                    getattr(symbol.syntax, "type", None) or getattr(symbol.syntax.parent, "type", None)
                )
            elif kind == SymbolKind.InterfacePort:
                symbol = symbol.interfaceDef or symbol.connection[0]
            elif kind == SymbolKind.GenericClassDef:
                # pyslang offers this as a property, though it takes an argument.
                default = type(symbol).defaultSpecialization.fget(symbol, symbol.parentScope)
                symbol = default if default is not None else symbol.invalidSpecialization
            elif kind in (SymbolKind.InstanceArray, SymbolKind.GenerateBlockArray):
                entries = symbol.elements if kind == SymbolKind.InstanceArray else symbol.entries
                symbol = entries[0] if len(entries) > 0 else None
            elif kind == SymbolKind.Subroutine and is_called:
                symbol = symbol.returnType
            elif symbol.isType and symbol.canonicalType.isVirtualInterface:
                symbol = symbol.canonicalType.iface
            elif symbol.isType and symbol.canonicalType.isArray:
                symbol = symbol.canonicalType.arrayElementType
            elif symbol.isType:
                return symbol.canonicalType if symbol.canonicalType.isScope else None
            elif symbol.isScope:
                return symbol
            else:
                symbol = symbol.declaredType.type if symbol.declaredType is not None else None
        return None
