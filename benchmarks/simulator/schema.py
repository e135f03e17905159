"""What the classes of a fleet have in common: values are checked, also when changed later."""

from pydantic import ConfigDict, ValidationError

CHECKED = ConfigDict(extra="forbid", validate_assignment=True, coerce_numbers_to_str=True, allow_inf_nan=False)


def explain(error: ValidationError) -> str:
    """The first problem, in one line that starts with its key."""
    problem = error.errors()[0]
    unknown = problem["type"] == "unexpected_keyword_argument"
    cause = "no such setting" if unknown else problem["msg"].removeprefix("Value error, ")
    key = ".".join(str(part) for part in problem["loc"])
    return f"{key}: {cause}" if key else cause
