"""What every table of `placeweave.toml` has in common."""

from pydantic import BaseModel, ConfigDict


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
