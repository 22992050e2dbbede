"""The demo from start to finish: each installed stage, on the sample project."""

from pathlib import Path

from placeweave.progress import log
from placeweave.project import Project
from placeweave.provenance.runs import stored_runs
from placeweave.store.releases import Release
from placeweave.workflows.build import build
from placeweave.workflows.demo.writing import is_demo, write_project
from placeweave.workflows.link.project import link_project

DISTRICT = "district/districts/enning-road"
THEME = "Lingnan culture"


def run_demo(folder: Path) -> Release:
    """Write the demo, unless the folder holds it already, and run the stages that have not run.

    The project file and its data are never written over, so a user's changes are kept and built.
    """
    if is_demo(folder):
        log.info("Going on with the demo in %s.", folder)
    else:
        write_project(folder)
        log.info("Wrote the demo to %s.", folder)
    log.info("Its history is model-labelled, and its contemporary layer is synthetic.")
    # Links are facts, so the models must come after them.
    link_project(folder)
    release = build(folder)
    project = Project.open(folder)
    facts = release.manifest.facts_hash
    for name, stage, runs in (("morph", _morph, 1), ("embed", _embed, 3)):
        if sum(run.facts_hash == facts for run in stored_runs(project.runs, name)) >= runs:
            continue
        try:
            stage(folder)
        except ModuleNotFoundError as error:
            log.info(
                "Left out %s, which needs %s: pip install 'placeweave[%s]'", name, error.name, name
            )
    return build(folder)


def _morph(folder: Path) -> None:
    from placeweave.workflows.morph.evaluation import evaluate

    evaluate(folder, publish=False)


def _embed(folder: Path) -> None:
    from placeweave.workflows import scenarios
    from placeweave.workflows.embed.training import train

    train(folder)
    city = scenarios.City.open(folder)
    scenarios.save(
        folder,
        scenarios.similar_places(city, DISTRICT),
        scenarios.recommend(city, THEME),
        scenarios.new_sites(city),
        scenarios.visitor_profile(city, DISTRICT),
    )
