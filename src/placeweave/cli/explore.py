from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from placeweave.cli.output import JsonFlag, print_json, print_table
from placeweave.progress import log

if TYPE_CHECKING:
    from placeweave.workflows.scenarios import Answer, City

app = typer.Typer()
explore = typer.Typer(no_args_is_help=True, help="Put the four scenarios to the trained models.")
app.add_typer(explore, name="explore")

District = Annotated[str, typer.Argument(help="A historic district, or any place: IRI or name.")]
Top = Annotated[int, typer.Option(metavar="N", help="How many results.")]
Save = Annotated[bool, typer.Option("--save", help="Publish the answer in the run's graph.")]


@explore.command("similar")
def similar(
    context: typer.Context,
    district: District,
    by: Annotated[
        str, typer.Option(metavar="NAME", help="heritage, or cells for the cells' own vectors.")
    ] = "heritage",
    per_cell: Annotated[int, typer.Option(metavar="N", help="Neighbours of each cell.")] = 20,
    top: Top = 50,
    save: Save = False,
    as_json: JsonFlag = False,
) -> None:
    """Find the places and entities that are historically most like a district."""
    from placeweave.workflows.scenarios import similar_places

    answer = similar_places(_city(context), district, by=by, per_cell=per_cell, top=top)
    _show(context, answer, save=save, as_json=as_json)


@explore.command("recommend")
def recommend(
    context: typer.Context,
    theme: Annotated[str, typer.Argument(help="A cultural tag. Its narrower tags count too.")],
    home: Annotated[
        str | None, typer.Option(metavar="PLACE", help="Leave out where its people often go.")
    ] = None,
    vitality: Annotated[
        str, typer.Option(metavar="LEVEL", help="The least: low, medium or high.")
    ] = "high",
    function: Annotated[
        list[str] | None,
        typer.Option(metavar="CATEGORY", help="A main function that counts as commerce."),
    ] = None,
    top: Top = 20,
    save: Save = False,
    as_json: JsonFlag = False,
) -> None:
    """Recommend lively destinations of a cultural theme, near commerce."""
    from placeweave.workflows import scenarios

    answer = scenarios.recommend(
        _city(context), theme, home=home, vitality=vitality, functions=function or (), top=top
    )
    _show(context, answer, save=save, as_json=as_json)


@explore.command("sites")
def sites(
    context: typer.Context,
    shops: Annotated[
        list[str] | None,
        typer.Argument(help="Brands or shops. By default, all time-honoured brands."),
    ] = None,
    top: Top = 30,
    save: Save = False,
    as_json: JsonFlag = False,
) -> None:
    """Suggest new sites like those that a brand, or any set of shops, already has."""
    from placeweave.workflows.scenarios import new_sites

    _show(context, new_sites(_city(context), shops or (), top=top), save=save, as_json=as_json)


@explore.command("visitors")
def visitors(
    context: typer.Context,
    district: District,
    top: Top = 50,
    save: Save = False,
    as_json: JsonFlag = False,
) -> None:
    """Profile a district's visitors by their known and predicted origins."""
    from placeweave.workflows.scenarios import visitor_profile

    _show(context, visitor_profile(_city(context), district, top=top), save=save, as_json=as_json)


def _city(context: typer.Context) -> "City":
    from placeweave.workflows.scenarios import City

    return City.open(context.obj)


def _show(context: typer.Context, answer: "Answer", *, save: bool, as_json: bool) -> None:
    from placeweave.workflows import scenarios

    if as_json:
        print_json(asdict(answer))
    else:
        log.info("%s", "\n".join([answer.title, *answer.steps]))
        for section in (section for section in answer.sections if section.entries):
            beside = section.entries[0].city_share is not None
            print()
            print_table(
                [section.title, section.measure, *["city"] * beside, "iri", "why"],
                (
                    [e.label, e.score, *[e.city_share] * beside, e.iri, e.why]
                    for e in section.entries
                ),
            )
    if save:
        log.info("Saved as %s", *scenarios.save(context.obj, answer))
