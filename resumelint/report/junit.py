"""Findings as JUnit XML, in the shape of ruff's: a suite for each file, and a failed case for each finding."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from resumelint.findings import Finding
from resumelint.report.console import place, printable

_PACKAGE = "org.resumelint"
_NOT_IN_XML = {0xFFFE: "\\ufffe", 0xFFFF: "\\uffff"}
"""XML cannot hold these even as references. `printable` takes care of the others."""


def as_xml(findings: Sequence[Finding]) -> list[str]:
    root = Element("testsuites", _counts("resumelint", len(findings)))
    for path, group in groupby(findings, lambda finding: finding.location.path):
        cases = list(map(_case, group))
        SubElement(root, "testsuite", _counts(printable(str(path)), len(cases)), package=_PACKAGE).extend(cases)
    if not findings:  # CI services take a report without a test for a failure
        suite = SubElement(root, "testsuite", _counts("resumelint", 0), package=_PACKAGE)
        SubElement(suite, "testcase", name="No errors found", classname="resumelint")
    indent(root, "    ")
    # In ASCII, the declaration is true whatever the stream's encoding.
    text = tostring(root, encoding="unicode").translate(_NOT_IN_XML).encode("ascii", "xmlcharrefreplace").decode()
    return ['<?xml version="1.0" encoding="UTF-8"?>', *text.split("\n")]


def _counts(name: str, failures: int) -> dict[str, str]:
    return {"name": name, "tests": str(failures or 1), "skipped": "0", "failures": str(failures), "errors": "0"}


def _case(finding: Finding) -> Element:
    location, message = finding.location, printable(finding.message)
    row, column = str(location.start.row), str(location.start.column)
    module = printable(str(location.path.parent / location.path.stem))
    case = Element("testcase", name=f"{_PACKAGE}.{finding.code}", classname=module, line=row, column=column)
    SubElement(SubElement(case, "properties"), "property", name="severity", value=finding.severity)
    cell = "" if location.cell is None else f"cell {location.cell}, "
    lines = [f"{cell}line {row}, col {column}, {message}"]
    lines += [f"see {place(related.location)}: {printable(related.message)}" for related in finding.related]
    lines += [f"help: {printable(finding.help)}"] if finding.help else []
    SubElement(case, "failure", message=message).text = "\n".join(lines)
    return case
