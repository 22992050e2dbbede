"""What every table of `placeweave.toml` has in common."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict
from pydantic_core import SchemaError, SchemaValidator, core_schema


class Settings(BaseModel):
    """Frozen, and strict about names. `header_row` is spelled `header-row` in the file."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        alias_generator=lambda name: name.replace("_", "-"),
        validate_by_name=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )


def _checked_iri(text: str) -> str:
    from pyoxigraph import NamedNode

    try:
        return NamedNode(text).value
    except ValueError:
        raise ValueError(f'"{text}" is not a whole IRI, such as https://example.org/') from None


def _checked_language(tag: str) -> str:
    from pyoxigraph import Literal

    try:
        return Literal("", language=tag).language or tag
    except ValueError:
        raise ValueError(f'"{tag}" is not a language tag, such as en or zh-Hant') from None


def _checked_pattern(pattern: str) -> str:
    # Pydantic and Polars use the same regular expressions, which are not Python's.
    try:
        SchemaValidator(core_schema.str_schema(pattern=pattern))
    except SchemaError as error:
        reason = str(error).splitlines()[-1].strip().removeprefix("error: ")
        raise ValueError(f"this is not a regular expression: {reason}") from None
    return pattern


Iri = Annotated[str, AfterValidator(_checked_iri)]
Language = Annotated[str, AfterValidator(_checked_language)]
Pattern = Annotated[str, AfterValidator(_checked_pattern)]
