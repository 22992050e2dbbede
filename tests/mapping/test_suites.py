"""The public RML test cases through the command line, and the YARRRML parser's fixtures."""

import csv
from dataclasses import replace

import pyoxigraph as ox
import pytest

from placeweave import mapping
from placeweave.errors import InputError
from placeweave.mapping.rules import Join, TermMap


def canonical(path):
    dataset = ox.Dataset(ox.parse(path=path, format=ox.RdfFormat.N_QUADS))
    dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return set(dataset)


def failures(suite, cases, cli, tmp_path):
    """What each case that does not pass did instead."""
    failed = {}
    for name, is_error, options in cases:
        output = tmp_path / f"{name}.nq"
        outcome = cli("map", suite / name / "mapping.ttl", "-o", output, *options)
        if outcome.status:
            assert outcome.status == 2
            assert not output.exists()
            if not is_error:
                failed[name] = "refused"
        elif is_error or canonical(output) != canonical(suite / name / "output.nq"):
            failed[name] = "wrong"
    return failed


def metadata(suite):
    with (suite / "metadata.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_legacy_rml(shared, cli, tmp_path):
    suite = shared / "suites" / "rml-legacy"
    errors = {row["RML id"] for row in metadata(suite) if row["error expected?"] == "true"}
    cases = [(case.name, case.name in errors, ()) for case in sorted(suite.glob("RMLTC*"))]
    assert len(cases) == 80
    # These mappings are invalid, and RML-Core lists them as errors. Here an empty file is expected.
    invalid = ["RMLTC0002g-JSON", "RMLTC0007h-CSV", "RMLTC0007h-JSON"]
    assert failures(suite, cases, cli, tmp_path) == dict.fromkeys(invalid, "refused")


def test_rml_core(shared, cli, tmp_path):
    suite = shared / "suites" / "rml-core"
    cases = [(r["ID"], r["error"] == "true", ("--base", r["base_iri"])) for r in metadata(suite)]
    assert len(cases) == 76
    # The one exception expects IRIs with spaces in them.
    assert failures(suite, cases, cli, tmp_path) == {"RMLTC0027b-JSON": "refused"}


def comparable(term):
    """Without what the two languages are free to choose: a base and blank node labels."""
    if isinstance(term, Join):
        return replace(term, subject=comparable(term.subject), keys=frozenset(term.keys))
    if isinstance(term, TermMap):
        return "blank" if term.kind == "BlankNode" else replace(term, base=None)
    return term


def patterns(path):
    return {
        (rule.source, *map(comparable, (rule.subject, rule.predicate, rule.object, rule.graph)))
        for rule in mapping.read(path).rules
    }


def test_yarrrml_gives_the_rules_of_its_published_translation(shared):
    suite = shared / "suites" / "yarrrml"
    same, different = [], []
    for path in sorted(suite.rglob("*.y*ml")):
        translation = path.with_name(f"{path.name.split('.')[0]}.rml.ttl")
        try:
            ours, theirs = patterns(path), patterns(translation)
        except (InputError, FileNotFoundError):
            continue
        (same if ours == theirs else different).append(str(path.parent.relative_to(suite)))
    assert different == []
    assert len(same) >= 10


@pytest.mark.parametrize(
    ("fixture", "named"),
    [
        ("example1/rml/mapping.yml", '"xpath" is not supported'),
        ("subjectmap-with-function/mapping.yml", "Functions are not supported"),
        ("subjectmap-with-function/mapping.rml.ttl", "fnml#functionValue> is not supported"),
        ("spec/mapping-with-database-as-source/mapping.yarrr.yml", "Databases are not supported"),
        ("r2rml-test-cases/R2RMLTC0001a/mapping.r2rml.ttl", "r2rml#.*Table.*> is not supported"),
        ("invalid/invalid_yaml.yml", "not valid YAML"),
    ],
)
def test_unsupported_features_are_refused_by_name(shared, fixture, named):
    with pytest.raises(InputError, match=named):
        mapping.read(shared / "suites" / "yarrrml" / fixture)
