"""What every table of `placeweave.toml` has in common."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import SchemaError, SchemaValidator, core_schema
from pyoxigraph import Literal

from placeweave.errors import InputError, listing
from placeweave.project.faults import explained
from placeweave.vocabulary import is_iri


class Settings(BaseModel):
    """Frozen, and strict about names. `header_row` is spelled `header-row` in the file."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        alias_generator=lambda name: name.replace("_", "-"),
        validate_by_name=True,
        defer_build=True,
    )

    @classmethod
    def checked(cls, values: Mapping[str, Any], file: Path | None = None) -> Self:
        """These settings, or an error that says in plain words what is wrong with them."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problems = (explained(details, cls, file) for details in error.errors())
            raise InputError(listing(dict.fromkeys(problems))) from None

    def changed(self, **changes: Any) -> Self:
        """With other values, such as `port=8080` or `windows={"stride": 100}`. None keeps one."""
        return self.checked(_merged(self.model_dump(exclude_unset=True), changes))


def _merged(values: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(values)
    for name, change in changes.items():
        if isinstance(change, dict):
            merged[name] = _merged(values.get(name) or {}, change)
        elif change is not None:
            merged[name] = change
    return merged


def _checked_iri(text: str) -> str:
    if not is_iri(text):
        raise ValueError(f'"{text}" is not a whole IRI, such as https://example.org/')
    return text


def _checked_language(tag: str) -> str:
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


Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
NotNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
