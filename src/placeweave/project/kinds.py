"""The kinds of source, and the fields that a column of each can hold."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from placeweave.vocabulary import PW

Form = Literal["id", "name", "text", "iri", "date", "number", "reference", "category"]


@dataclass(frozen=True)
class Field:
    form: Form
    meaning: str
    many: bool = False
    """Whether a record may have several values."""
    target: str | None = None
    """The class that a reference points into."""


@dataclass(frozen=True)
class Kind:
    meaning: str
    fields: Mapping[str, Field]
    type: str | None = None
    """The class of its records. Kinds without one describe other things."""
    segment: str = ""
    """What follows the base in its IRIs."""
    by_name: bool = False
    """Whether the name alone identifies a record, across all sources."""
    by_region: bool = False
    """Whether its rows are counted by region."""
    needs: tuple[str, ...] = ()


def _reference(target: str, meaning: str) -> Field:
    return Field("reference", meaning, many=True, target=target)


def _roles(**meanings: str) -> dict[str, Field]:
    return {role: _reference(PW.Agent, meaning) for role, meaning in meanings.items()}


_RECORD = {
    "id": Field("id", "A key that never changes"),
    "name": Field("name", "The name, one for each language"),
    "other-name": Field("name", "Further names", many=True),
    "description": Field("name", "A description", many=True),
    "link": Field("iri", "A web page about it", many=True),
    "same-as": Field("iri", "Its IRI in another dataset", many=True),
}
_DATED = {
    "date": Field("date", "When it was built, founded or happened, or when that began"),
    "end": Field("date", "When that ended"),
}
_THEMED = {
    "tag": _reference(PW.CulturalTag, "Cultural tags"),
    "period": _reference(PW.Period, "Periods"),
    "person": _reference(PW.Agent, "Persons or groups in no particular role"),
}
_ADDRESS = {"address": Field("text", "A street address", many=True)}
_BODY = _RECORD | _DATED | _THEMED | _roles(founder="Who established it", owner="Who owned it")
_HISTORIC = (
    _BODY
    | _ADDRESS
    | {
        "designated": Field("date", "When it was listed for protection"),
        "style": _reference(PW.CulturalTag, "Styles"),
    }
    | _roles(
        architect="Who designed it",
        sculptor="Who made its sculpture",
        builder="Who built it",
        patron="Who commissioned it or paid for it",
        resident="Who lived there",
        commemorates="Whom it honours",
    )
)
_LIFE = {
    "born": Field("date", "The date of birth"),
    "died": Field("date", "The date of death"),
    "birthplace": Field("text", "Where the person came from", many=True),
    "occupation": Field("text", "What the person did", many=True),
}
_EVENT = {
    "place": _reference(PW.HistoricPlace, "Where it happened"),
    "participant": _reference(PW.Agent, "Who took part"),
}
_TAG = {
    "broader": _reference(PW.CulturalTag, "The tags above it"),
    "related": _reference(PW.CulturalTag, "Related tags"),
}
_POI = {
    "category": Field("category", "The first-level category"),
    "subcategory": Field("category", "The second-level category"),
    "brand": _reference(PW.Brand, "The brand under which it trades"),
}
_TAGGING = {
    "record": _reference(PW.HistoricPlace, "The site, building or district that was tagged"),
    "tag": _THEMED["tag"],
    "tagger": Field("text", "Who gave the tag"),
}
_REGION = {"region": Field("id", "The id or name of a zone, if the rows have no coordinates")}
_COUNT = {"count": Field("number", "How many the row stands for; 1 if not given")}
_YEAR = {"year": Field("number", "The year of the observation")}
_FLOW = _COUNT | {
    "origin": Field("id", "The id or name of the zone where it starts"),
    "origin-x": Field("number", "Or the longitude or easting where it starts"),
    "origin-y": Field("number", "The latitude or northing where it starts"),
    "destination": Field("id", "The id or name of the zone where it ends"),
    "destination-x": Field("number", "Or the longitude or easting where it ends"),
    "destination-y": Field("number", "The latitude or northing where it ends"),
}
_VISIT = _REGION | _COUNT | {"origin": Field("text", "Where the visitors come from")}
_LAND_USE = _REGION | {"use": Field("text", "What the land is used for")}

# In the order of building: a kind can refer to those above it.
KINDS: Mapping[str, Kind] = {
    "rdf": Kind("Existing RDF, taken as it is", {}),
    "period": Kind("Named periods", _RECORD | _DATED, PW.Period, "period", by_name=True),
    "tag": Kind("The scheme of cultural tags", _RECORD | _TAG, PW.CulturalTag, "tag", by_name=True),
    "person": Kind("Persons", _RECORD | _LIFE | _THEMED, PW.Person, "person", by_name=True),
    "group": Kind("Firms and other bodies", _BODY, PW.Group, "group", by_name=True),
    "time-honoured-brand": Kind(
        "Long-established brands", _BODY, PW.TimeHonouredBrand, "brand", by_name=True
    ),
    "brand": Kind("Other brands", _BODY, PW.Brand, "brand", by_name=True),
    "zone": Kind("Polygons such as census tracts", _RECORD, PW.Zone, "zone"),
    "historic-district": Kind("Historic districts", _HISTORIC, PW.HistoricDistrict, "district"),
    "historic-site": Kind("Sites, monuments and streets", _HISTORIC, PW.HistoricSite, "site"),
    "historic-building": Kind("Historic buildings", _HISTORIC, PW.HistoricBuilding, "site"),
    "event": Kind("Events", _RECORD | _DATED | _THEMED | _EVENT, PW.Event, "event"),
    "business-area": Kind("Business areas", _RECORD, PW.BusinessArea, "business-area"),
    "poi": Kind("Points of interest", _RECORD | _ADDRESS | _POI, PW.PointOfInterest, "poi"),
    "tagging": Kind("Tags given by several people", _TAGGING, needs=tuple(_TAGGING)),
    "land-use": Kind("Land use, by polygon or region", _LAND_USE, by_region=True, needs=("use",)),
    "check-in": Kind("Social-media check-ins", _REGION | _COUNT, by_region=True),
    "demographics": Kind("People by age, income and the like", _REGION, by_region=True),
    "occupations": Kind("People by occupation", _REGION, by_region=True),
    "indicator": Kind("Any other measurements", _REGION | _YEAR, by_region=True),
    "flow": Kind("Trips", _FLOW, by_region=True),
    "commuting": Kind("Homes and workplaces", _FLOW, by_region=True),
    "visit": Kind("Visits from outside the area", _VISIT, by_region=True, needs=("origin",)),
}
