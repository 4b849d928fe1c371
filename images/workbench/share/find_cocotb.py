"""Prints, as JSON, how to load the lab's cocotb into a simulator, or null if there is none."""

import importlib.util
import json
import sys
from pathlib import Path

spec = importlib.util.find_spec("cocotb")
if spec is None:
    print("null")
    sys.exit()

from importlib.metadata import version

from find_libpython import find_libpython

package = Path(spec.origin).parent
release = tuple(int(part) for part in version("cocotb").split(".")[:2])
env = {"LIBPYTHON_LOC": find_libpython(), "PYGPI_PYTHON_BIN": sys.executable}
if release >= (2, 1):
    from cocotb_tools.config import pygpi_entry_point

    env["GPI_USERS"] = f"{env['LIBPYTHON_LOC']};{pygpi_entry_point()}"

found = {
    "isOld": release < (2, 0),
    "env": env,
    "icarus": str(next(package.glob("libs/libcocotbvpi_icarus.*"))),
    "verilator": str(package / "libs/libcocotbvpi_verilator.so"),
    "main": str(package / "share/lib/verilator/verilator.cpp"),
}
print(json.dumps(found))
