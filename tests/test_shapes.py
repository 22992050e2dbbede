"""Each shape of the facts has an example that passes it and one that fails it."""

import pyoxigraph as ox
import pytest

from placeweave import triples, validation
from placeweave.resources import built_in
from placeweave.vocabulary import PW, SH
from tests.querying import HEAD

FILES = ["core.ttl", "history.ttl", "contemporary.ttl", "links.ttl"]
LINK = ":x a pw:AuthorityLink ; owl:annotatedSource :y ; sssom:mapping_justification :j"
TAG = ':x a pw:CulturalTag ; skos:prefLabel "X" ; skos:inScheme [ a skos:ConceptScheme ]'
# For each shape, Turtle with a gap, what fills it rightly, and what fills it wrongly.
EXAMPLES = {
    "Named": (":x a pw:Period {}", '; rdfs:label "X"', ""),
    "Record": (":x a pw:Place ; prov:wasDerivedFrom {}", ":source", '"a book"'),
    "Place": (":x a pw:Place ; pw:inRegion [ a {} ]", "pw:Region", "pw:Event"),
    "Geometry": (':x geo:asWKT "POINT(1 2)"{}', "^^geo:wktLiteral", ""),
    "Region": (":x a pw:Region ; pw:culturalLevel {}", "pw:High", ":Highest"),
    "Themed": (":x a pw:Event ; pw:tag [ a {} ]", "pw:CulturalTag", "pw:Category"),
    "Dated": (":x a pw:Event ; pw:earliestYear -213 ; pw:latestYear {}", "-200", "-214"),
    "HistoricPlace": (":x a pw:HistoricPlace ; pw:designationYear {}", "1966", '"1966"'),
    "Person": (':x a pw:Person ; pw:born "1850"^^edtf:EDTF {}', "", ', "1851"^^edtf:EDTF'),
    "Event": (":x a pw:Event ; pw:tookPlaceAt [ a {} ]", "pw:HistoricPlace", "pw:Person"),
    "CulturalTag": (TAG + " ; skos:broader :y ; skos:related {}", ":z", ":y"),
    "PointOfInterest": (":x a pw:PointOfInterest ; pw:brand [ a {} ]", "pw:Brand", "pw:Group"),
    "BusinessArea": (":x a pw:BusinessArea ; pw:serves [ a {} ]", "pw:Region", "pw:Place"),
    "RegionUse": (":x a pw:Region ; pw:checkIns {}", "0", "-1"),
    "Profile": (
        ":x a pw:Profile ; pw:profileOf [ a pw:Region ] ; pw:group [ a pw:PopulationGroup ] ; "
        "pw:share {}",
        "0.4",
        "40",
    ),
    "Flow": (":x a pw:Flow ; pw:origin :y ; pw:destination [ a pw:Region ] {}", "; pw:count 3", ""),
    "Observation": (
        ":x a sosa:Observation ; sosa:hasFeatureOfInterest :y {}",
        "; sosa:observedProperty :z",
        "",
    ),
    "AuthorityLink": (f":y a pw:Agent . {LINK} ; owl:annotatedTarget {{}}", ":z", '"z"'),
}


def test_every_shape_has_examples():
    quads = (quad for name in FILES for quad in ox.parse(path=built_in("shapes") / name))
    shapes = {quad.subject.value for quad in quads if quad.object == ox.NamedNode(SH.NodeShape)}
    assert shapes == {PW[f"{name}Shape"] for name in EXAMPLES}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_wrong_example_breaks_a_constraint_that_the_right_one_keeps(name):
    shapes = validation.Shapes.load([built_in("shapes") / file for file in FILES])
    text, right, wrong = EXAMPLES[name]

    def findings(filling):
        quads = ox.parse(f"{HEAD} {text.format(filling)} .", ox.RdfFormat.TURTLE)
        report = validation.validate(triples.from_quads(quads).lazy(), shapes)
        return set(report.findings.filter(focus="<http://example.org/x>")["shape"])

    assert findings(right) < findings(wrong)
