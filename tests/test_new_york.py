"""The New York example, checked against its source files with plain GeoPandas."""

import geopandas as gpd
import pandas as pd
import pytest
import shapely
from SPARQLWrapper import JSON, SPARQLWrapper

from placeweave.project.serving import ServeSettings
from placeweave.store.releases import Releases
from placeweave.vocabulary import PREFIXES
from placeweave.web.app import create_app
from tests.browser import serving

AREA = shapely.box(-74.039, 40.659, -73.926, 40.830)
UTM = 32618


@pytest.fixture(scope="module")
def data(shared):
    return shared / "data" / "new-york"


@pytest.fixture(scope="module")
def ask(built_new_york):
    with serving(create_app(Releases(built_new_york / "releases"), ServeSettings())) as address:

        def rows(query):
            client = SPARQLWrapper(f"{address}/sparql", returnFormat=JSON)
            client.setQuery(
                "".join(f"PREFIX {p}: <{iri}>\n" for p, iri in PREFIXES.items()) + query
            )
            found = client.queryAndConvert()["results"]["bindings"]
            return [{name: term["value"] for name, term in row.items()} for row in found]

        yield rows


def layer(frame, geometry, crs=4326):
    located = gpd.GeoDataFrame(frame, geometry=geometry, crs=crs).to_crs(4326)
    return located.assign(geometry=located.make_valid())


def in_area(frame, key):
    return frame[frame[key].isin(frame[frame.intersects(AREA)][key])]


@pytest.fixture(scope="module")
def landmarks(data):
    sites = pd.read_csv(data / "heritage/Individual_Landmark_Sites.csv").dropna(subset="the_geom")
    return layer(sites, gpd.GeoSeries.from_wkt(sites.the_geom))


@pytest.fixture(scope="module")
def districts(data):
    frame = gpd.read_file(data / "heritage/historic_districts.geojson")
    return layer(frame, frame.geometry)


def test_which_landmarks_mckim_mead_and_white_designed_in_which_districts(
    ask, data, landmarks, districts
):
    report = pd.read_csv(data / "heritage/LPCReport.csv", sep="|")
    theirs = landmarks[
        landmarks.LPC_LPNumb.isin(
            report[report.Architect.str.contains("McKim,? Mead", na=False)].LPNumber
        )
    ]
    assert theirs.LPC_LPNumb.nunique() == 41
    assert theirs.sjoin(districts).LPC_LPNumb.nunique() == 5

    joined = in_area(theirs, "LPC_LPNumb").sjoin(districts, how="left")
    met = joined.dropna(subset="LP_NUMBER")
    rows = ask("""
        SELECT ?landmark ?district {
          ?site a pw:HistoricBuilding ; dcterms:identifier ?landmark ;
            pw:architect [ rdfs:label "McKim, Mead & White"@en ] .
          OPTIONAL { ?site pw:inDistrict [ dcterms:identifier ?district ] }
        }""")
    assert {row["landmark"] for row in rows} == set(joined.LPC_LPNumb)
    assert {(row["landmark"], row["district"]) for row in rows if "district" in row} == set(
        zip(met.LPC_LPNumb, met.LP_NUMBER, strict=True)
    )


def three_classes(scores):
    """Natural breaks, by trying every pair of breaks."""
    counts = scores.value_counts().sort_index()
    sums = counts.index * counts

    def fit(low, high):
        classes = (counts.index >= low).astype(int) + (counts.index >= high)
        return sum(sums[classes == c].sum() ** 2 / counts[classes == c].sum() for c in range(3))

    pairs = [(low, high) for low in counts.index[1:] for high in counts.index if low < high]
    low, high = max(pairs, key=lambda pair: fit(*pair))
    return (scores >= low).astype(int) + (scores >= high)


def test_which_cells_rank_high_in_culture_and_low_in_vitality(ask, data, landmarks, districts):
    area = gpd.GeoSeries([AREA.segmentize(0.001)], crs=4326).to_crs(UTM)[0]
    west, south, east, north = (int(edge // 100) for edge in area.bounds)
    squares = {
        f"{x}_{y}": shapely.box(x * 100, y * 100, x * 100 + 100, y * 100 + 100)
        for x in range(west, east + 1)
        for y in range(south, north + 1)
    }
    cells = gpd.GeoDataFrame(geometry=gpd.GeoSeries(squares, crs=UTM))
    cells = cells[cells.intersects(area)]

    def count(frame, key):
        joined = cells.sjoin(in_area(frame, key).to_crs(UTM)[[key, "geometry"]])
        return joined.groupby(level=0)[key].nunique().reindex(cells.index, fill_value=0)

    parks = pd.read_csv(data / "heritage/NYC_Parks_Monuments_20260129.csv", thousands=",").dropna(
        subset=["X", "Y"]
    )
    monuments = layer(parks, gpd.points_from_xy(parks.X, parks.Y), 2263)
    culture = (
        count(landmarks, "LPC_LPNumb")
        + count(monuments, "number")
        + count(districts, "LP_NUMBER").clip(upper=1)
    )

    city = pd.read_csv(data / "poi/Point_Of_Interest.csv.gz")
    osm = pd.read_csv(data / "poi/osm_2017.csv.gz")
    furniture = "bench bicycle_parking drinking_water post_box telephone waste_basket recycling"
    osm = osm[~osm.fclass.isin(furniture.split())]
    vitality = count(layer(city, gpd.GeoSeries.from_wkt(city.pop("geometry"))), "PLACEID")
    vitality += count(layer(osm, gpd.points_from_xy(osm.lon, osm.lat)), "osm_id")

    expected = cells.index[(three_classes(culture) == 2) & (three_classes(vitality) == 0)]
    rows = ask("SELECT ?cell { ?cell pw:culturalLevel pw:High ; pw:vitalityLevel pw:Low }")
    assert len(expected) > 0
    assert {row["cell"].partition("_")[2] for row in rows} == set(expected)
