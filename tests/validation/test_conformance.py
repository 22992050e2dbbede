"""The W3C's SHACL test suite, through the command line and its saved report."""

from collections import Counter
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import pyoxigraph as ox

from placeweave.vocabulary import SH

MF = "http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#"
SHT = "http://www.w3.org/ns/shacl-test#"
COMPARED = "focusNode resultPath value sourceShape sourceConstraintComponent resultSeverity"

# pySHACL refuses $shapesGraph, which the standard makes optional.
KNOWN_FAILURES = {"pre-binding/shapesGraph-001"}


def statements(file):
    found = {}
    for s, p, o, _ in ox.parse(path=file, base_iri=file.as_uri()):
        found.setdefault(s, {}).setdefault(p.value, []).append(o)
    return found


def results(graph, report):
    def key(result, name):
        node = graph[result].get(SH[name], [None])[0]
        return "blank" if isinstance(node, ox.BlankNode) else node

    found = graph[report].get(SH.result, [])
    return Counter(tuple(key(result, name) for name in COMPARED.split()) for result in found)


def test_w3c_suite(shared, cli, tmp_path):
    passed, failed = set(), set()
    for file in sorted((shared / "suites/shacl").rglob("*.ttl")):
        manifest = statements(file)
        for case in (case for case in manifest.values() if MF + "action" in case):
            action, expected = manifest[case[MF + "action"][0]], case[MF + "result"][0]
            data, shapes = (
                Path(url2pathname(urlparse(action[SHT + name][0].value).path))
                for name in ("dataGraph", "shapesGraph")
            )
            saved = tmp_path / f"{len(passed | failed)}.ttl"
            outcome = cli("validate", data, "--shapes", shapes, "--report", saved)
            if expected == ox.NamedNode(SHT + "Failure"):
                right = outcome.status == 2
            elif right := outcome.status == bool(wanted := results(manifest, expected)):
                report = statements(saved)
                head = next(node for node, said in report.items() if SH.conforms in said)
                right = results(report, head) == wanted
            (passed if right else failed).add(f"{file.parent.name}/{file.stem}")
    assert failed == KNOWN_FAILURES
    assert len(passed) == 121 - len(KNOWN_FAILURES)
