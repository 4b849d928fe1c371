"""A list of sources as slang reads them, and the way from its places to an editor's."""

import os
import re
from bisect import bisect_right
from functools import cached_property
from typing import Any

from pyslang import BufferID, DiagnosticSeverity, Diags, SourceLocation
from pyslang.ast import Compilation
from pyslang.driver import Driver
from pyslang.syntax import SyntaxTree

# A file, and an offset in its bytes.
Place = tuple[str, int]

# Simulators take much that the standard forbids. An error that they would not give sends a model the wrong way.
OPTIONS = "slang --compat all --std latest --timescale 1ns/1ps --allow-toplevel-iface-ports"
LSP_SEVERITY = {DiagnosticSeverity.Fatal: 1, DiagnosticSeverity.Error: 1, DiagnosticSeverity.Warning: 2}
# With no task, a missing module may lie outside the workspace, and a module may refuse its own default parameters.
DOUBTFUL = {Diags.UnknownModule, Diags.UnknownInterface, Diags.ErrorTask, Diags.FatalTask}
# The same holds for these, and any other error may follow from them.
SPOILING = {Diags.UnknownPackage, Diags.UnknownClassOrPackage, Diags.CouldNotOpenIncludeFile, Diags.UnknownDirective}
WORD = re.compile(rb"[`$]?\w+|\S")


def stamp(path: str) -> tuple[int, int] | None:
    return (os.stat(path).st_mtime_ns, os.path.getsize(path)) if os.path.exists(path) else None


class Design:
    def __init__(self, sources: dict[str, Any], overlays: dict[str, str]) -> None:
        self.sources, self.overlays = sources, overlays
        self.driver = Driver()
        self.driver.addStandardArgs()
        self.driver.parseCommandLine(OPTIONS)
        self.manager = self.driver.sourceManager
        # Only its options are used, but it takes none without a file.
        self.driver.sourceLoader.addFiles(__file__)
        self.driver.processOptions()
        self.options = self.driver.createOptionBag()
        preprocessor = self.options.preprocessorOptions
        preprocessor.additionalIncludePaths = sources["include"]
        preprocessor.predefines = sources["defines"]
        self.options.preprocessorOptions = preprocessor

        for path, text in overlays.items():
            self.manager.assignText(path, text)
        buffers = [self.manager.readSource(path) for path in sources["files"] if path in overlays or stamp(path)]
        self.tree = SyntaxTree.fromBuffers(buffers or [self.manager.assignText("")], self.manager, self.options)
        self._kept: list[str] = []
        self._paths: dict[BufferID, str] = {}
        self._lines: dict[str, tuple[bytes, list[int]]] = {}
        included = [each.buffer for each in self.tree.getIncludeDirectives() if each.buffer]
        self.files = {self.path_of(buffer.id) for buffer in [*buffers, *included]}
        # A folder's time shows that a missing file has come.
        self._stamps = {path: stamp(path) for path in [*self.files, *sources["files"], *sources["include"]]}

    def is_of(self, sources: dict[str, Any], overlays: dict[str, str]) -> bool:
        same = (sources, overlays) == (self.sources, self.overlays)
        return same and all(stamp(path) == old for path, old in self._stamps.items())

    def compile(self, tops: set[str], parameters: list[str]) -> Compilation:
        options = self.options.compilationOptions
        options.topModules, options.paramOverrides, options.errorLimit = tops, parameters, 0
        self.options.compilationOptions = options
        compilation = Compilation(self.options)
        compilation.addSyntaxTree(self.tree)
        # slang keeps only views of these strings.
        self._kept += tops
        return compilation

    @cached_property
    def compilation(self) -> Compilation:
        """From the task's top. While that is missing, as in a hidden testbench, each module that nothing uses is one."""
        headers = [each.header for each in self.tree.root.members if hasattr(each, "header")]
        tops = {header.name.valueText for header in headers} & {self.sources.get("top")}
        return self.compile(tops, self.sources["parameters"] if tops else [])

    def diagnostics(self) -> dict[str, list[dict[str, Any]]]:
        engine = self.driver.diagEngine
        engine.setMappingsFromPragmas()
        found: dict[str, list[dict[str, Any]]] = {}
        said = self.compilation.getAllDiagnostics()
        is_guess = "top" not in self.sources
        is_spoilt = is_guess and any(each.code in SPOILING for each in said)
        for each in said:
            severity = LSP_SEVERITY.get(engine.getSeverity(each.code, each.location))
            place = self.written_at(each.location)
            if not severity or not place:
                continue
            word = WORD.match(self.text(place[0]), place[1])
            diagnostic = {
                "range": self.location(place, len(word[0]) if word else 0)["range"],
                "severity": 2 if is_spoilt or (is_guess and each.code in DOUBTFUL) else severity,
                "code": engine.getOptionName(each.code) or str(each.code).removeprefix("DiagCode(").rstrip(")"),
                "source": "slang",
                "message": engine.formatMessage(each),
            }
            if diagnostic not in found.setdefault(place[0], [])[-20:]:
                found[place[0]].append(diagnostic)
        return found

    def path_of(self, buffer: BufferID) -> str:
        if buffer not in self._paths:
            self._paths[buffer] = str(self.manager.getFullPath(buffer))
        return self._paths[buffer]

    def place(self, location: SourceLocation) -> Place | None:
        """Where a token's text stands: for one from a macro's body, that is in the macro."""
        if not location or location == SourceLocation.NoLocation:
            return None
        original = self.manager.getFullyOriginalLoc(location)
        path = self.path_of(original.buffer)
        return (path, original.offset) if path in self.files else None

    def written_at(self, location: SourceLocation) -> Place | None:
        """The same, but for a token from a macro's body it is the use of the macro."""
        if not location or location == SourceLocation.NoLocation:
            return None
        manager = self.manager
        while manager.isMacroLoc(location):
            location = (
                manager.getOriginalLoc(location)
                if manager.isMacroArgLoc(location)
                else manager.getExpansionLoc(location)
            )
        return self.place(location)

    def text(self, path: str) -> bytes:
        return self._read(path)[0]

    def _read(self, path: str) -> tuple[bytes, list[int]]:
        if path not in self._lines:
            if path in self.overlays:
                data = self.overlays[path].encode()
            else:
                with open(path, "rb") as file:
                    data = file.read()
            first = 3 if data.startswith(b"\xef\xbb\xbf") else 0
            self._lines[path] = data, [first, *(end.end() for end in re.finditer(rb"\r\n?|\n", data))]
        return self._lines[path]

    def position(self, place: Place) -> dict[str, int]:
        data, starts = self._read(place[0])
        line = max(0, bisect_right(starts, place[1]) - 1)
        before = data[starts[line] : place[1]].decode(errors="replace")
        return {"line": line, "character": len(before.encode("utf-16-le")) // 2}

    def offset(self, path: str, position: dict[str, int]) -> int:
        data, starts = self._read(path)
        if position["line"] >= len(starts):
            return len(data)
        start, *rest = starts[position["line"] : position["line"] + 2]
        line = data[start : rest[0] if rest else None].rstrip(b"\r\n").decode(errors="surrogateescape")
        units = line.encode("utf-16-le", "surrogatepass")[: 2 * position["character"]]
        return start + len(line[: len(units.decode("utf-16-le", "surrogatepass"))].encode(errors="surrogateescape"))

    def location(self, place: Place, length: int) -> dict[str, Any]:
        end = self.position((place[0], place[1] + length))
        return {"file": place[0], "range": {"start": self.position(place), "end": end}}
