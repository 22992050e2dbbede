"""One small study of a synthetic town, where heat follows floor area, and all that it feeds."""

import json
import shutil
from dataclasses import replace

import geopandas
import numpy as np
import polars as pl
import pytest
import shapely
from rasterio.features import rasterize
from rasterio.transform import Affine
from safetensors.numpy import load_file

from placeweave import triples, validation
from placeweave.errors import InputError
from placeweave.morphology.models import Model
from placeweave.morphology.neighbourhoods import Neighbourhoods
from placeweave.resources import built_in
from placeweave.store.engine import IRI, Engine
from placeweave.store.queries import StoredQuery
from placeweave.store.releases import Releases
from placeweave.vocabulary import PW
from placeweave.workflows.build import build
from placeweave.workflows.morph import evaluation
from placeweave.workflows.morph.prediction import Predictor
from placeweave.workflows.morph.setup import Setup
from tests.morphology.towns import town
from tests.workflows.morph.layers import CRS, ORIGIN, save, save_raster

X, Y = ORIGIN
SIDE = 2160
PROJECT = """
title = "A synthetic town"
base = "https://example.org/town/"
area.bounds = [15.012, 45.161, 15.041, 45.182]
regions.size = 200

[sources.districts]
kind = "historic-district"
file = "districts.gpkg"
columns = { id = "id", name = "name" }

[morph]
scale = 800
scales = [600]
share = 0.4
block = 700
folds = 2
form-types = 3
windows = { pixels = 32, stride = 100 }
training = { epochs = 3, searches = 1 }
footprints = { file = "town.gpkg", floors = "floors" }

[[morph.indicators]]
name = "heat"
label = "Heat <b>"
year = 2020
file = "heat.tif"

[[morph.indicators]]
name = "heat"
year = 2024
file = "heat.tif"
offset = 1

[[morph.indicators]]
name = "flat"
file = "heat.tif"
factor = 0
offset = 0.1
log = true
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, city = tmp_path_factory.mktemp("town"), town(SIDE, origin=ORIGIN)
    save(folder / "town.gpkg", city.shapes, floors=city.floors)
    save(
        folder / "districts.gpkg", [shapely.box(X, Y, X + 900, Y + 900)], id=[1], name=["Old Town"]
    )
    shapes = zip(city.shapes, city.floors, strict=True)
    heat = rasterize(shapes, (SIDE // 5,) * 2, transform=Affine(5, 0, X, 0, -5, Y + SIDE))
    save_raster(folder / "heat.tif", heat.astype("float32"), metres=5)
    (folder / "placeweave.toml").write_text(PROJECT)
    return folder


@pytest.fixture(scope="module")
def run(folder):
    return evaluation.evaluate(str(folder))


@pytest.fixture(scope="module")
def engine(folder, run):
    return Engine.open(Releases.of(folder).current())


def stored(engine, name, **values):
    query = StoredQuery.read(built_in("sparql") / f"{name}.rq")
    return engine.query(query.text, query.values(values, base="https://example.org/town/")).rows()


def scheme(path, floors, corner=(X + 900, Y + 900)):
    return save(path, town(360, origin=corner).shapes, "EPSG:4326", floors=[floors] * 36)


def test_the_report_has_every_phase_and_names_its_encoder(run):
    page = (run.folder / "report.html").read_text(encoding="utf-8")
    for text in (
        "the distilled encoder",
        "Noise (control)",
        "Moran",
        "2020 to 2024",
        "Heat &lt;b&gt;",
    ):
        assert text in page
    assert "ln(1 + flat) has too few values, or too little variation" in page


def test_results_stand_in_the_runs_graph_and_match_the_table_of_windows(run, engine):
    assert not engine.query("ASK { { ?cell pw:formType [] } UNION { [] a pw:Prediction } }")
    found = engine.query(
        """SELECT * { GRAPH ?run {
          [] pw:subject ?cell ; pw:value ?value ; pw:observedValue ?observed .
          ?cell pw:floorAreaRatio ?ratio ; pw:vectorRow ?row }
          ?cell geo:hasGeometry/geo:asWKT ?wkt }""",
        {"run": IRI(run.iri)},
    ).to_geopandas()
    assert len(found) > 80
    table = pl.read_csv(run.folder / "windows.csv")
    cells = found.to_crs(CRS).centroid
    for cell, ratio, value in zip(cells, found.ratio, found.value, strict=True):
        covering = table.filter(
            (pl.col("x") - cell.x).abs() <= 150, (pl.col("y") - cell.y).abs() <= 150
        )
        assert (ratio, value) in covering.select(
            "floor_area_ratio", "heat predicted deviation"
        ).rows()
    assert np.corrcoef(found.value, found.observed)[0, 1] > 0.8
    assert found.row.max() < len(np.load(run.folder / "latents.npy"))


def test_places_like_a_district_lie_outside_it(engine):
    rows = stored(engine, "like-a-historic-district")
    inside = {row["cell"] for row in engine.query("SELECT * { ?cell pw:inDistrict [] }").rows()}
    assert inside
    assert {row["name"] for row in rows} == {"Old Town"}
    assert not inside & {row["region"] for row in rows}
    assert [row["matches"] for row in rows] == sorted(
        (row["matches"] for row in rows), reverse=True
    )
    assert stored(engine, "like-a-historic-district", district=rows[0]["district"]) == rows
    assert not stored(engine, "like-a-historic-district", district="district/none")


def test_every_region_with_results_has_one_of_the_form_types(engine):
    types = stored(engine, "form-types")
    regions = engine.query("SELECT ?cell { GRAPH ?run { ?cell pw:vectorRow [] } }")
    assert (len(types), sum(row["regions"] for row in types)) == (3, len(regions))


@pytest.mark.parametrize(
    "lost",
    [None, "http://xmlns.com/foaf/0.1/depiction", PW.meanFloors, PW.predictedBy, PW.property],
)
def test_the_shapes_accept_the_results_and_notice_each_loss(run, lost):
    results = triples.read(run.results_file).drop("g").filter(pl.col("p") != f"<{lost}>")
    shapes = validation.Shapes.load([built_in("shapes") / "morphology.ttl"])
    assert validation.validate(results.lazy(), shapes).conforms == (lost is None)


def test_every_term_in_the_results_is_in_the_ontology(run):
    files = [built_in("ontology") / name for name in ("runs.ttl", "morphology.ttl")]
    defined = {term for file in files for term in triples.read(file)["s"]}
    used = set(triples.read(run.results_file).unpivot(["p", "o"])["value"])
    assert {term for term in used if PW.iri in term} <= defined


def test_the_taller_scheme_is_predicted_to_be_hotter(cli, folder, run, tmp_path):
    low, tall = scheme(tmp_path / "low.geojson", 2), scheme(tmp_path / "tall.geojson", 18)
    done = cli("-C", folder, "morph", "compare", low, tall, "--json", "-o", tmp_path / "out.csv")
    assert done.status == 0, done.err
    assert "outside the city" not in done.err
    heat, flat = json.loads(done.out)["indicators"]
    assert heat["first"] < 0 < heat["second"]
    assert heat["difference"] > heat["validation_rmse"] > 0
    assert flat["difference"] is None
    assert (heat["unit"], flat["unit"]) == ("own", "ln(1 + x)")
    assert json.loads(done.out)["windows"] == json.loads(done.out)["site_windows"] > 8
    assert set(pl.read_csv(tmp_path / "out.csv")["scheme"]) == {"first", "second"}

    alone = cli("-C", folder, "morph", "predict", tall, "--json")
    assert json.loads(alone.out)["indicators"][0]["deviation"] == pytest.approx(heat["second"])


@pytest.mark.parametrize("model", ["ridge", "xgboost", "mlp", "latent-cnn"])
def test_the_towns_own_buildings_get_the_predictions_of_the_study(folder, run, tmp_path, model):
    part = town(SIDE, origin=ORIGIN).near((X + 905, Y + 905, X + 1255, Y + 1255))
    path = save(tmp_path / "same.gpkg", part.shapes, floors=part.floors)
    found = Predictor.open(folder, model=model).predict(path).windows

    setup = Setup.of_project(folder)
    windows = setup.selection.windows
    rows = [windows.centres.tolist().index([x, y]) for x, y in found.select("x", "y").rows()]
    inputs = setup.inputs().de_averaged(
        Neighbourhoods(windows, 800), np.array(rows), tmp_path / "d.npy"
    )
    by_fold = [
        Model(model, setup.settings.training).predict(load_file(file), inputs, np.arange(len(rows)))
        for file in (run.folder / "models").glob(f"{model}-*")
    ]
    assert len(rows) > 8
    expected = np.mean(by_fold, axis=0)[:, 0]
    assert found["heat predicted deviation"].to_numpy() == pytest.approx(expected, abs=1e-3)


def test_footprints_in_another_city_are_their_own_neighbourhood(folder, run, tmp_path, caplog):
    city = town(720, origin=ORIGIN)
    path = tmp_path / "far.gpkg"
    geopandas.GeoDataFrame({"floors": city.floors}, geometry=city.shapes, crs=32718).to_file(path)
    windows = Predictor.open(str(folder)).predict(str(path)).windows
    assert "far.gpkg lies outside the city that the models learned from, at -74.98" in caplog.text
    assert set(windows["crs"]) == {"EPSG:32718"}
    assert windows["heat predicted deviation"].std() > 0


def test_schemes_outside_what_the_models_know_are_refused(folder, run, tmp_path):
    predictor, here = Predictor.open(folder), scheme(tmp_path / "here.geojson", 5)
    with pytest.raises(InputError, match=r"towers\.geojson has 36 buildings of over 40 floors"):
        predictor.compare(here, scheme(tmp_path / "towers.geojson", 60))
    with pytest.raises(InputError, match="lie apart"):
        predictor.compare(here, scheme(tmp_path / "there.geojson", 5, corner=(X + 5000, Y)))
    with pytest.raises(InputError, match='no morph run "other"'):
        Predictor.open(folder, "other")


def test_no_scheme_is_scored_without_some_of_its_buildings(folder, run, tmp_path):
    predictor = Predictor.open(folder, model="ridge")
    blocks = town(720, origin=(X + 700, Y + 700)).shapes
    tower = save(tmp_path / "tower.gpkg", blocks, floors=[45] + [5] * (len(blocks) - 1))
    with pytest.raises(InputError, match=r"1 building of over 40 floors \(up to 45\)"):
        predictor.predict(tower)
    hut = shapely.box(X + 2900, Y + 900, X + 2910, Y + 910)
    sparse = save(tmp_path / "hut.gpkg", [*blocks, hut], floors=[5] * (len(blocks) + 1))
    with pytest.raises(InputError, match=r"leave out 1 of its.*for coverage under 0\.1"):
        predictor.predict(sparse)


def test_a_schemes_heights_are_in_the_studys_unit_or_refused(folder, run, tmp_path):
    predictor = Predictor.open(folder, model="ridge")
    feet = predictor.setup.changed(footprints={"height": "Height", "floor_height": 10})
    predictor, shapes = replace(predictor, setup=feet), town(360, origin=(X + 900, Y + 900)).shapes
    path = save(tmp_path / "s.gpkg", shapes, height=[40] * 36, h=[12] * 36, n=[4] * 36)
    expected = predictor.predict(path, floors="n", height="h").summary
    assert predictor.predict(path).summary == expected
    assert predictor.predict(path, height="h", floor_height=3).summary == expected
    with pytest.raises(InputError, match=r'unit of "h" is unclear.*--floor-height'):
        predictor.predict(path, height="h")


def test_schemes_and_sites_are_layers_or_tables(cli, folder, run, tmp_path):
    shapes, layers = town(360, origin=(X + 900, Y + 900)).shapes, tmp_path / "all.gpkg"
    box = shapely.box(X + 900, Y + 900, X + 1260, Y + 1260)
    for name, outlines, floors in (("low", shapes, 2), ("tall", shapes, 18), ("site", [box], 0)):
        frame = geopandas.GeoDataFrame(geometry=list(outlines), crs=CRS).assign(floors=floors)
        frame.to_crs(4326).to_file(layers, layer=name)
        frame.rename_geometry("outline").to_csv(tmp_path / f"{name}.csv")
    tables = [tmp_path / "low.csv", tmp_path / "tall.csv", "--wkt", "outline", "--crs", CRS]
    site_layer, differences = ["--site", layers, "--site-layer", "site"], []
    for arguments in (
        [layers, layers, "--layer", "low", "--layer", "tall", *site_layer],
        [*tables, "--site", tmp_path / "site.csv"],
        [*tables, *site_layer],
    ):
        done = cli("-C", folder, "morph", "compare", *arguments, "--model", "ridge", "--json")
        assert done.status == 0, done.err
        differences.append(json.loads(done.out)["indicators"][0]["difference"])
    assert differences == pytest.approx([differences[0]] * 3, rel=0.02)
    assert differences[0] > 0


def test_the_release_in_use_chooses_the_study(folder, run, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "town")
    earlier = Releases.of(copy).current_id()
    later = evaluation.evaluate(copy, models=["ridge"], holdout=True, scales=())
    assert Predictor.open(copy).run.id == later.id
    Releases.of(copy).roll_back(earlier)
    assert Predictor.open(copy).run.id == run.id
    assert Predictor.open(copy, later.id).run.id == later.id


def test_saving_over_a_runs_table_leaves_the_release_as_it_was(folder, run):
    published = Releases.of(folder).current().run_folder(run.id)
    for name in ("windows.csv", "report.html", "run.json"):
        assert not (published / name).samefile(run.folder / name)


@pytest.mark.parametrize("command", ["encode", "distil"])
def test_no_output_replaces_a_file_of_a_run(cli, folder, run, tmp_path, command):
    done = cli("-C", folder, "morph", command, "--vae", tmp_path, "-o", run.folder / "latents.npy")
    assert (done.status, "the project's own files" in done.err) == (2, True)


def test_an_interrupted_study_keeps_its_finished_models(cli, folder, run, tmp_path, monkeypatch):
    copy = shutil.copytree(folder, tmp_path / "copy", ignore=shutil.ignore_patterns("runs"))
    fit, fitted = Model.fit, []

    def interrupted_once(model, *arguments):
        fitted.append(model.name)
        if len(fitted) == 2:
            raise InputError("interrupted")
        return fit(model, *arguments)

    monkeypatch.setattr(Model, "fit", interrupted_once)
    command = ["-C", copy, "morph", "evaluate", "--quick", "--model", "ridge", "--model", "mlp"]
    assert cli(*command).status == 2
    done = cli(*command)
    assert fitted == ["ridge", "mlp", "mlp"]
    assert [line.split()[1] for line in done.out.splitlines()[2:]] == ["heat", "flat", "noise"]


def test_a_project_needs_nothing_but_footprints_and_indicators(cli, folder, tmp_path):
    head = f'title = "Form"\nbase = "https://example.org/form/"\ndata = "{folder.as_posix()}"\n'
    (tmp_path / "placeweave.toml").write_text(head + PROJECT[PROJECT.index("[morph]") :])
    done = cli("-C", tmp_path, "morph", "evaluate", "--quick", "--model", "ridge", "--json")
    assert done.status == 0, done.err
    assert json.loads(done.out)["r2"]["blocks"]["heat"]["ridge"] > 0.8


def test_the_study_keeps_to_the_projects_area(folder, tmp_path):
    def centres(area):
        head = f'title = "Form"\nbase = "https://example.org/form/"\ndata = "{folder.as_posix()}"\n'
        morph = PROJECT[PROJECT.index("[morph]") :]
        (tmp_path / "placeweave.toml").write_text(f"{head}{area}\n{morph}")
        return Setup.of_project(tmp_path).selection.windows.centres

    west = save(tmp_path / "west.gpkg", [shapely.box(X - 500, Y - 500, X + 910, Y + 3000)])
    everywhere, inside = centres(""), centres(f'area.outline.file = "{west.as_posix()}"')
    assert 0 < len(inside) < len(everywhere)
    assert inside.tolist() == everywhere[everywhere[:, 0] - 150 < X + 910].tolist()
    with pytest.raises(InputError, match="outside the project's area"):
        centres("area.bounds = [15.2, 45.2, 15.3, 45.3]")


def test_a_study_without_indicators_is_refused_before_any_file_is_read(tmp_path):
    (tmp_path / "placeweave.toml").write_text(PROJECT[: PROJECT.index("[[morph")])
    with pytest.raises(InputError, match="nothing to predict"):
        evaluation.evaluate(tmp_path)


@pytest.mark.parametrize("name", ["town.gpkg", "heat.tif"])
def test_a_run_is_stale_while_a_file_that_it_read_differs(folder, run, tmp_path, caplog, name):
    copy = shutil.copytree(folder, tmp_path / "town")

    def is_stale():
        stale = {entry.id: entry.stale for entry in build(copy).manifest.runs}[run.id]
        caplog.clear()
        Predictor.open(copy)
        assert (f"have changed since run {run.id}" in caplog.text) == stale
        return stale

    assert not is_stale()
    (copy / name).write_bytes((folder / name).read_bytes() + b"\0")
    assert is_stale()
    shutil.copyfile(folder / name, copy / name)
    assert not is_stale()
