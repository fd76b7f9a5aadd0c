"""Checking the shape of JSON that another tool wrote."""

from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from rubricate.core.errors import UserError
from rubricate.core.text import one_line, storable

StorableText = Annotated[str, AfterValidator(storable)]
TokenCount = Annotated[int, Field(ge=0, lt=2**63)]
FiniteNumber = Annotated[float, Field(allow_inf_nan=False)]


class ForeignShape(BaseModel):
    """Only the fields that are read are declared, since the other tool keeps adding more."""

    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _null_means_unset(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {key: held for key, held in value.items() if held is not None}


F = TypeVar("F", bound=ForeignShape)


def checked(shape: type[F], data: object, name: str) -> F:
    """Make a `shape` of the data, or raise a UserError like "NAME: samples[2].id: is missing"."""
    try:
        return shape.model_validate(data)
    except ValidationError as invalid:
        error = invalid.errors(include_url=False)[0]
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in error["loc"])
    place = "".join(steps).removeprefix(".") or "the content"
    known = {"missing": "is missing", "model_type": "should be an object"}
    fault = known.get(error["type"], error["msg"].removeprefix("Input "))
    raise UserError(f"{name}: {one_line(place)}: {fault}.")
