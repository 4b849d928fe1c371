"""Prints the tests in cocotb's results file as JSON."""

import json
import sys
from xml.etree import ElementTree


def describe(case):
    facts = {**case.attrib, **{each.get("name"): each.get("value") for each in case.iter("property")}}
    fault = next((child for child in case if child.tag in ("failure", "error")), None)
    said = [] if fault is None else [fault.get(key) for key in ("type", "error_type", "message", "error_msg")]
    return {
        "name": case.get("name", ""),
        "module": case.get("classname", ""),
        "status": "failed" if fault is not None else "passed" if case.find("skipped") is None else "skipped",
        "file": facts.get("file", ""),
        "line": int(facts.get("line") or facts.get("lineno") or 0),
        "message": ": ".join(filter(None, said))[:2000],
    }


print(json.dumps([describe(case) for case in ElementTree.parse(sys.argv[1]).iter("testcase")]))
