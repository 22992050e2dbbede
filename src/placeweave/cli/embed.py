from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from placeweave.cli.output import JsonFlag, print_json, print_rows, print_table
from placeweave.errors import InputError, needs_extra
from placeweave.progress import log

app = typer.Typer()
embed = typer.Typer(no_args_is_help=True, help="Learn vectors from the graph, and query them.")
app.add_typer(embed, name="embed")

_LAYERS = "contemporary (M1), historical (M2) or combined (M3)"
_MEASURES = ("mrr", "hits_at_1", "hits_at_3", "hits_at_10", "baseline_mrr", "epochs", "seconds")

LayerOption = Annotated[str | None, typer.Option(metavar="NAME", help=f"The model: {_LAYERS}.")]
RunOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="A run's folder, in place of the project.")
]
TopOption = Annotated[int, typer.Option(metavar="N", help="How many answers.")]


@embed.command("train")
def train(
    context: typer.Context,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="ComplEx, ConvE or any other PyKEEN model.")
    ] = None,
    layer: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"Train only one: {_LAYERS}.")
    ] = None,
    triples: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Train on train.txt, valid.txt and test.txt instead."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="DIR", help="Where a run on --triples is kept."),
    ] = None,
    preset: Annotated[str | None, typer.Option(metavar="NAME", help="default or paper.")] = None,
    max_seconds: Annotated[
        float | None, typer.Option(metavar="N", help="A budget for training and scoring.")
    ] = None,
    epochs: Annotated[int | None, typer.Option(metavar="N", help="The most epochs.")] = None,
    dimensions: Annotated[int | None, typer.Option(metavar="N", help="A vector's length.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="For split and training.")] = None,
    device: Annotated[str | None, typer.Option(metavar="NAME", help="cpu, cuda, ...")] = None,
    form_types: Annotated[
        bool, typer.Option("--form-types", help="Add the form types of the newest morph run.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Train and score the models, and publish their results. Run it again to resume."""
    if triples and (layer or form_types):
        raise InputError("A folder of triples has no layers or form types. Leave that option out.")
    if output and not triples:
        raise InputError("A project keeps its runs in its runs folder. --output is for --triples.")
    with needs_extra("embed"):
        from placeweave.workflows.embed import training

    changes = {
        "model": model,
        "preset": preset,
        "max_seconds": max_seconds,
        "epochs": epochs,
        "dimensions": dimensions,
        "seed": seed,
        "device": device,
        "form_types": form_types or None,
    }
    if triples:
        runs = [training.train_triples(triples, output, **changes)]
    else:
        runs = training.train(context.obj, layer=layer, **changes)

    described = [
        {"run": run.id, "folder": run.folder, "layer": run.settings.get("layer"), **run.summary}
        for run in runs
    ]
    if as_json:
        print_json(described[-1] | {"runs": described})
    else:
        header = [
            "model",
            "MRR",
            "Hits@1",
            "Hits@3",
            "Hits@10",
            "baseline MRR",
            "epochs",
            "seconds",
        ]
        print_table(header, ([run.label, *(run.summary[m] for m in _MEASURES)] for run in runs))
    for run in runs:
        log.info("Report: %s", run.report)


@embed.command("predict")
def predict(
    context: typer.Context,
    relation: Annotated[str, typer.Option(metavar="NAME", help="Such as pw:architect.")],
    head: Annotated[str | None, typer.Option(metavar="ENTITY", help="Predict its tails.")] = None,
    tail: Annotated[str | None, typer.Option(metavar="ENTITY", help="Predict its heads.")] = None,
    layer: LayerOption = None,
    top: TopOption = 10,
    new: Annotated[bool, typer.Option("--new", help="Leave known facts out.")] = False,
    run: RunOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Predict a missing head or tail. An entity is an IRI or a name."""
    from placeweave.workflows.embed.embeddings import Embeddings

    models = Embeddings.open(run or context.obj)
    found = models.predict(relation=relation, head=head, tail=tail, layer=layer, top=top, new=new)
    print_rows("predictions", [asdict(row) for row in found], as_json=as_json)


@embed.command("similar")
def similar(
    context: typer.Context,
    entity: Annotated[str, typer.Argument(help="An IRI or a name.")],
    other: Annotated[str | None, typer.Argument(help="Compare the two under each model.")] = None,
    layer: LayerOption = None,
    top: TopOption = 10,
    any_kind: Annotated[
        bool, typer.Option("--any-kind", help="Also list entities of other classes.")
    ] = False,
    run: RunOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List an entity's nearest neighbours, or give the cosine similarity of two."""
    from placeweave.workflows.embed.embeddings import Embeddings

    models = Embeddings.open(run or context.obj)
    if other is None:
        neighbours = models.nearest(entity, layer=layer, top=top, any_kind=any_kind)
        print_rows("neighbours", [asdict(row) for row in neighbours], as_json=as_json)
    else:
        cosines = models.similarity(entity, other, layer=layer)
        print_rows("similarities", [asdict(row) for row in cosines], as_json=as_json)
