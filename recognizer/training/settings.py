"""A method's parameters, as `--set name=value` gives them."""

from collections.abc import Mapping
from typing import Self

from pydantic import BaseModel, ValidationError

from skeleton_drivers import InputError


class MethodSettings(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """Each method lists its parameters, with their defaults and limits, in a subclass."""

    @classmethod
    def of(cls, given: Mapping[str, object]) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            name = first["loc"][0] if first["loc"] else "settings"
            if first["type"] == "extra_forbidden":
                known = ", ".join(cls.model_fields)
                raise InputError(f"there is no setting {name!r}; this method has {known}") from None
            raise InputError(f"{name}={first['input']}: {first['msg']}") from None
