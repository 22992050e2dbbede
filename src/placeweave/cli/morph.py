"""`placeweave morph`: urban form as latents, and models of what it predicts."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from placeweave.cli.output import JsonFlag, print_json, print_rows, print_table
from placeweave.errors import InputError, needs_extra
from placeweave.progress import log

if TYPE_CHECKING:
    from placeweave.workflows.morph.prediction import Prediction
    from placeweave.workflows.morph.setup import Setup

app = typer.Typer()
morph = typer.Typer(no_args_is_help=True, help="Model what building form predicts.")
app.add_typer(morph, name="morph")

Footprints = Annotated[
    Path | None, Argument(help="Building polygons. By default, those of the project.")
]
Layer = Annotated[str | None, Option(metavar="NAME", help="The layer, in a file with several.")]
Layers = Annotated[
    list[str] | None, Option(metavar="NAME", help="The layer of both files or, twice, of each.")
]
Floors = Annotated[str | None, Option(metavar="COL", help="The column of floor counts.")]
Height = Annotated[str | None, Option(metavar="COL", help="The column of heights.")]
FloorHeight = Annotated[float | None, Option(help="One floor, in that column's unit [default: 3].")]
SchemeFloorHeight = Annotated[
    float | None, Option(help="One floor, in that column's unit [default: the study's].")
]
Crs = Annotated[str | None, Option(help="The footprints' coordinate system, if the file has none.")]
Wkt = Annotated[str | None, Option(metavar="COL", help="The column of outlines, in a table.")]
Stride = Annotated[float | None, Option(metavar="M", help="Metres from one window to the next.")]
Encoder = Annotated[Literal["distilled", "sd-vae"] | None, Option(help="[default: distilled]")]
Vae = Annotated[str | None, Option(metavar="NAME", help="An AutoencoderKL, by name or folder.")]
Weights = Annotated[Path | None, Option(help="Weights made by `morph distil`.")]
Split = Annotated[Literal["blocks", "groups", "random"] | None, Option(help="[default: blocks]")]
Sample = Annotated[int, Option("--windows", min=1, help="How many windows to use.")]
Site = Annotated[Path | None, Option(help="The polygon that is rebuilt [default: convex hull].")]
SiteLayer = Annotated[str | None, Option(metavar="NAME", help="The layer of the site's file.")]
RunId = Annotated[str | None, Option(metavar="ID", help="The study to use [default: the newest].")]
OneModel = Annotated[str | None, Option(metavar="NAME", help="[default: the best for each]")]
Table = Annotated[Path | None, Option("-o", metavar="OUT.csv", help="Write each window's values.")]

_COLUMNS = ("layer", "floors", "height", "floor_height", "crs", "wkt", "site_layer")


@morph.command()
def encode(
    context: typer.Context,
    footprints: Footprints = None,
    layer: Layer = None,
    floors: Floors = None,
    height: Height = None,
    floor_height: FloorHeight = None,
    crs: Crs = None,
    wkt: Wkt = None,
    stride: Stride = None,
    encoder: Encoder = None,
    vae: Vae = None,
    weights: Weights = None,
    limit: Annotated[int | None, Option(min=1, metavar="N", help="The first N windows.")] = None,
    output: Annotated[Path | None, Option("-o", "--output", metavar="OUT.npy")] = None,
    half: Annotated[bool, Option("--half", help="Write float16, not float32.")] = False,
    cluster: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Encode footprints as latents, to a file or else to the cache that `evaluate` reads."""
    with needs_extra("morph"):
        from placeweave.workflows.morph import encoding

    done = encoding.encode(
        _setup(context, footprints), output, limit=limit, half=half, cluster=cluster
    )
    if as_json:
        print_json(asdict(done))
    else:
        print_table(["file", "shape", "encoder"], [[done.file, done.shape, done.encoder]])


@morph.command()
def evaluate(
    context: typer.Context,
    stride: Stride = None,
    encoder: Encoder = None,
    split: Split = None,
    scale: Annotated[float | None, Option(metavar="M", help="Use this one scale.")] = None,
    share: Annotated[float | None, Option(help="The least share of a neighbourhood.")] = None,
    model: Annotated[list[str] | None, Option(metavar="NAME", help="Only these models.")] = None,
    quick: Annotated[bool, Option("--quick", help="One scale, one split and one fold.")] = False,
    seed: int | None = None,
    as_json: JsonFlag = False,
) -> None:
    """Run the study, write its report, and add its results to the graph."""
    with needs_extra("morph"):
        from placeweave.workflows.morph import evaluation

    run = evaluation.evaluate(
        context.obj,
        windows={"stride": stride},
        encoder={"name": encoder},
        split=split,
        scale=scale,
        scales=() if quick or scale else None,
        share=share,
        models=model or None,
        seed=seed,
        holdout=quick or None,
        contrast=() if quick else None,
    )

    if as_json:
        print_json({"run": run.id, "report": run.report, **run.summary})
        return
    rows = [
        {"split": name, "R² of": indicator, **by_model}
        for name, by_indicator in run.summary["r2"].items()
        for indicator, by_model in by_indicator.items()
    ]
    print_rows("r2", rows, as_json=False)
    log.info("%s. The report: %s", run.label, run.report)


@morph.command()
def predict(
    context: typer.Context,
    footprints: Annotated[Path, Argument(help="New buildings, for a site in or near the city.")],
    layer: Layer = None,
    floors: Floors = None,
    height: Height = None,
    floor_height: SchemeFloorHeight = None,
    crs: Crs = None,
    wkt: Wkt = None,
    site: Site = None,
    site_layer: SiteLayer = None,
    run: RunId = None,
    model: OneModel = None,
    output: Table = None,
    as_json: JsonFlag = False,
) -> None:
    """Score new footprints, as deviations from their neighbourhood."""
    with needs_extra("morph"):
        from placeweave.workflows.morph.prediction import Predictor

    _check_table(output, footprints, site)
    predictor = Predictor.open(context.obj, run, model=model)
    _show(predictor.predict(footprints, site=site, **_columns(context)), output, as_json)


@morph.command()
def compare(
    context: typer.Context,
    first: Annotated[Path, Argument(help="The footprints of one scheme.")],
    second: Annotated[Path, Argument(help="Those of another, for the same site.")],
    layer: Layers = None,
    floors: Floors = None,
    height: Height = None,
    floor_height: SchemeFloorHeight = None,
    crs: Crs = None,
    wkt: Wkt = None,
    site: Site = None,
    site_layer: SiteLayer = None,
    run: RunId = None,
    model: OneModel = None,
    output: Table = None,
    as_json: JsonFlag = False,
) -> None:
    """Score two design schemes side by side."""
    with needs_extra("morph"):
        from placeweave.workflows.morph.prediction import Predictor

    _check_table(output, first, second, site)
    predictor = Predictor.open(context.obj, run, model=model)
    _show(predictor.compare(first, second, site=site, **_columns(context)), output, as_json)


@morph.command()
def audit(
    context: typer.Context,
    footprints: Footprints = None,
    layer: Layer = None,
    floors: Floors = None,
    height: Height = None,
    vae: Vae = None,
    weights: Weights = None,
    count: Sample = 16,
    as_json: JsonFlag = False,
) -> None:
    """Score the distilled encoder against SD-VAE on your own windows."""
    with needs_extra("morph"):
        from placeweave.workflows.morph import checks

    _show_one(checks.audit(_setup(context, footprints), count=count), as_json)


@morph.command()
def vaes(
    context: typer.Context,
    footprints: Footprints = None,
    layer: Layer = None,
    floors: Floors = None,
    height: Height = None,
    names: Annotated[list[str] | None, Option("--vae", help="Each VAE to compare.")] = None,
    count: Sample = 4,
    lpips: Annotated[bool, Option("--lpips", help="Add LPIPS, from the lpips package.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Compare VAEs by how well they give your windows back."""
    with needs_extra("morph"):
        from placeweave.workflows.morph import checks

    setup = _setup(context, footprints)
    scores = checks.compare_vaes(setup, names or checks.PAPERS_VAES, count=count, lpips=lpips)
    print_rows("vaes", [asdict(score) for score in scores], as_json=as_json)


@morph.command()
def probe(
    context: typer.Context,
    footprints: Footprints = None,
    layer: Layer = None,
    floors: Floors = None,
    height: Height = None,
    stride: Stride = None,
    encoder: Encoder = None,
    split: Split = None,
    as_json: JsonFlag = False,
) -> None:
    """Test whether the hand-crafted metrics can be read from the latents."""
    with needs_extra("morph"):
        from placeweave.workflows.morph import checks

    setup = _setup(context, footprints).changed(split=split)
    rows = [asdict(row) | {"encoder": setup.settings.encoder.name} for row in checks.probe(setup)]
    print_rows("metrics", rows, as_json=as_json)


@morph.command()
def distil(
    context: typer.Context,
    output: Annotated[Path, Option("-o", metavar="OUT.safetensors")],
    cities: Annotated[list[Path] | None, Argument(help="Footprints, a file to a city.")] = None,
    layer: Layer = None,
    floors: Floors = None,
    height: Height = None,
    vae: Vae = None,
    count: Annotated[int, Option("--windows", min=2, help="How many to draw.")] = 27_000,
    steps: Annotated[int, Option(min=1, help="Training steps, of 64 windows each.")] = 10_000,
    tune: Annotated[bool, Option("--tune", help="Start from the built-in weights.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Train a distilled encoder. The default sizes want a GPU."""
    with needs_extra("morph"):
        from placeweave.workflows.morph import checks

    setups = [_setup(context, city) for city in cities or ()] or [_setup(context, None)]
    _show_one(checks.distil(setups, output, count=count, steps=steps, tune=tune), as_json)


def _columns(context: typer.Context) -> dict[str, Any]:
    return {name: value for name in _COLUMNS if (value := context.params.get(name)) is not None}


def _setup(context: typer.Context, footprints: Path | None) -> "Setup":
    """The file's or the project's setup, changed by whichever options the command has."""
    from placeweave.workflows.morph.setup import Setup

    options, columns = context.params, _columns(context)
    if footprints:
        setup = Setup.of_file(footprints, **columns)
    elif columns:
        raise InputError("Name the file of FOOTPRINTS, or set its columns in [morph.footprints].")
    else:
        setup = Setup.of_project(context.obj)
    vae, weights = options.get("vae"), options.get("weights")
    encoder = {
        "name": options.get("encoder") or ("sd-vae" if vae else "distilled" if weights else None),
        "vae": str(Path(vae).resolve()) if vae and Path(vae).is_dir() else vae,
        "weights": weights and Path(weights).resolve(),
    }
    return setup.changed(windows={"stride": options.get("stride")}, encoder=encoder)


def _check_table(output: Path | None, *inputs: Path | None) -> None:
    from placeweave.project.outputs import check_output

    if output:
        check_output(output, *inputs)


def _show(prediction: "Prediction", output: Path | None, as_json: bool) -> None:
    from placeweave.sources.writing import write_table
    from placeweave.workflows.morph.prediction import LOG_UNIT

    if output:
        write_table(prediction.windows, output)
    if as_json:
        print_json(
            {
                "run": prediction.run,
                "encoder": prediction.encoder,
                "windows": prediction.windows["window"].n_unique(),
                "site_windows": prediction.site_windows,
                "indicators": prediction.summary,
            }
        )
    else:
        print_rows("indicators", prediction.summary, as_json=False)
        log.info("Values are deviations from the neighbourhood's mean. Weigh them by the RMSE.")
        if any(row["unit"] == LOG_UNIT for row in prediction.summary):
            log.info("In %s, 0.1 is about a tenth more of 1 + x.", LOG_UNIT)


def _show_one(result: Any, as_json: bool) -> None:
    values = asdict(result)
    if as_json:
        print_json(values)
    else:
        print_table(list(values), [list(values.values())])
