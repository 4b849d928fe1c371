"""Asks FuseSoC what a core's target has. It fetches nothing, and runs no generator or hook.

Standard input is a CoreQuestion, and standard output a CoreAnswer: see src/shared/task/cores.ts.
"""

import json
import logging
import os
import sys
import tempfile
from pathlib import Path


class Refusal(Exception):
    """Its arguments are the error and the remedy."""


def read(question, root):
    try:
        from fusesoc.capi2.coreparser import Core2Parser
        from fusesoc.config import Config
        from fusesoc.core import Core
        from fusesoc.coremanager import DependencyError
        from fusesoc.fusesoc import Fusesoc
        from fusesoc.librarymanager import Library
    except ImportError:
        raise Refusal("the lab has no FuseSoC 2.4.", "Add fusesoc to packages.pip in lab.yaml, and run `airlab setup`.")

    for path, text in question["cores"].items():
        Path(root + path).parent.mkdir(parents=True, exist_ok=True)
        Path(root + path).write_text(text)
    fusesoc = Fusesoc(Config())
    fusesoc.add_library(Library("task", root))
    top = Core(Core2Parser(), root + question["file"])
    # It wins over a copy of itself elsewhere.
    fusesoc.cm.db.add(top, Library("top", root))
    flags = {**top.get_flags(question["target"]), "target": question["target"]}
    named = top.get_flow_options({**flags, "is_toplevel": True}).get("tool") or flags.get("tool")
    flags["tool"] = "verilator" if named == "verilator" else "icarus"
    try:
        cores = fusesoc.cm.get_depends(top.name, flags)
    except DependencyError as error:
        raise Refusal(f"it needs {error.value}. {error.msg}", "List the folders of the cores that it depends on under `cores`.")

    files, parameters = [], {}
    for core in cores:
        own = {**flags, "is_toplevel": core.name == top.name}
        if core.provider or core.get_ttptttg(own):
            raise Refusal(f"{core.name} is fetched or generated.", "Run `fusesoc run --setup` yourself, and list the files that it leaves.")
        parameters.update(core.get_parameters(own, parameters))
        folder = core.files_root.removeprefix(root)
        for file in core.get_files(own):
            path = os.path.normpath(os.path.join(folder, file["name"]))
            include = os.path.normpath(os.path.join(folder, file.get("include_path") or os.path.dirname(path)))
            files.append({"path": path, "type": file.get("file_type", ""), "includeFolder": include if file.get("is_include_file") else None})
    own = {**flags, "is_toplevel": True}
    tool = {**top.get_tool_options(own), **top.get_flow_options(own)}
    options = [*tool.get("iverilog_options", []), *tool.get("verilator_options", [])]
    if "timescale" in tool:
        options.append(f"-timescale={tool['timescale']}")
    return {
        "files": files,
        "parameters": [
            {"name": name, "kind": each["paramtype"], "type": each["datatype"], "value": each["default"]}
            for name, each in parameters.items()
            if "default" in each
        ],
        "options": options,
    }


logging.disable()
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    for name in ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        os.environ[name] = scratch
    try:
        answer = read(json.load(sys.stdin), f"{scratch}/cores")
    except Refusal as refusal:
        answer = dict(zip(("error", "remedy"), refusal.args))
    except Exception as error:
        answer = {"error": str(error).replace(f"{scratch}/cores", "")[:1000], "remedy": "Correct the core, or name another target, as in fifo.core:sim."}
print(json.dumps(answer))
