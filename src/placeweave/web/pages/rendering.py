"""Templates and static files, for the published site and for any other page of Placeweave."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment, FileSystemLoader

_WEB = Path(__file__).parent.parent


def is_web_address(text: str) -> bool:
    """Whether a browser may follow it. An IRI with any other scheme stays text."""
    return text.lower().startswith(("http://", "https://"))


def number(value: float) -> str:
    """With thousands marked, and no more decimals than a reader needs."""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


_templates = Environment(
    loader=FileSystemLoader(_WEB / "templates"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters["number"] = number
_templates.tests["web_address"] = is_web_address


def render(
    template: str, /, *, root: str = "", status: int = 200, **values: object
) -> HTMLResponse:
    """A page from a template that extends `frame.html`. `root` is the path prefix."""
    return HTMLResponse(_templates.get_template(template).render(values, root=root), status)


def mount_static(app: FastAPI) -> None:
    app.mount("/static", StaticFiles(directory=_WEB / "static"))
