"""Gathers a run's settings from defaults, a TOML file and the caller, and checks them."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, get_args, get_origin

from pydantic import BeforeValidator, Field, ValidationError
from pydantic.fields import FieldInfo

from counterplay.agents import NAMED_AGENTS
from counterplay.agents.checkpoint.storage import absolute_path
from counterplay.errors import InvalidInputError, quote, suggest
from counterplay.games import Game
from counterplay.specs import bad_option, parse_duration
from counterplay.training.algorithms import learner_class
from counterplay.training.learner import Config
from counterplay.user_files import read_toml

_Model = TypeVar("_Model", bound=Config)
_BOUNDS = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}
# A Python file may be followed by options, or by a name in it.
_PATH_AND_REST = re.compile(r"(.*?\.py(?=:)|.*)(.*)", re.DOTALL)
_OWN_AGENTS = ("cfr", *NAMED_AGENTS)
_OWN_AGENT = re.compile(rf"({'|'.join(_OWN_AGENTS)})([:,]\w+=\w+(\.\d\w*)?)*")


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _in_seconds(value: Any) -> Any:
    try:
        return parse_duration(value) if isinstance(value, str) else value
    except InvalidInputError as error:
        raise ValueError(error) from None  # which pydantic files under its setting


class RunConfig(Config):
    """The settings that every algorithm has."""

    PATH_FIELDS = ("eval_opponents",)

    eval_games: int = Field(
        100, ge=0, le=1_000_000, description="Games against each opponent; 0 turns evaluation off."
    )
    eval_opponents: Annotated[tuple[str, ...], BeforeValidator(_listed)] = Field(
        (),
        max_length=16,
        description="Agents to evaluate against. If empty: random, and heuristic if it can play.",
    )
    eval_every: Annotated[float, BeforeValidator(_in_seconds)] = Field(
        0, ge=0, description="Seconds between evaluations, at least; 0 grows from 1 to 60."
    )
    record_every: int = Field(
        0, ge=0, description="Steps between rows of metrics; 0 gives 90 to each power of ten."
    )


class Settings(NamedTuple):
    learner: Config
    run: RunConfig

    def values(self) -> dict[str, Any]:
        return self.learner.model_dump(mode="json") | self.run.model_dump(mode="json")


def fields_of(algorithm: str) -> dict[str, FieldInfo]:
    return learner_class(algorithm).config_class.model_fields | RunConfig.model_fields


def bounds_of(field: FieldInfo) -> str:
    """Such as "above 0 and at most 1", or "" for a field without bounds."""
    if get_origin(field.annotation) is Literal:
        return f"one of {', '.join(map(str, get_args(field.annotation)))}"
    return " and ".join(
        f"{words} {getattr(rule, key):,}"
        for key, words in _BOUNDS.items()
        for rule in field.metadata
        if getattr(rule, key, None) is not None
    )


def parse_assignments(texts: Iterable[str]) -> dict[str, Any]:
    """Reads each `KEY=VALUE`, with the value as TOML, or else as text."""
    given: dict[str, Any] = {}
    for text in texts:
        key, equals, written = (part.strip() for part in text.partition("="))
        if not equals:
            raise bad_option(f"the setting {quote(text)} must be written KEY=VALUE")
        try:
            value = tomllib.loads(f"value = {written}")["value"]
        except tomllib.TOMLDecodeError:
            value = written
        # To TOML, a folder named 2027-01-02 is a date.
        given[key] = value if isinstance(value, str | int | float | list | dict) else written
    return given


def gather(
    algorithm: str, file: str | Path | None, overrides: Mapping[str, Any] | None
) -> dict[str, Any]:
    """What the user has given, under known keys and with paths made absolute."""
    given = _standardise(algorithm, overrides or {}, Path(), "")
    if not file:
        return given
    path = absolute_path(file)
    written = _standardise(algorithm, read_toml(path), path.parent, f"{path}: ")
    _check_each(algorithm, {key: written[key] for key in written if key not in given}, path)
    return written | given


def with_defaults(game: Game[Any], algorithm: str, given: Mapping[str, Any]) -> Settings:
    own = {key: value for key, value in given.items() if key not in RunConfig.model_fields}
    return validate(algorithm, {**learner_class(algorithm).defaults(game, algorithm, own), **given})


def validate(algorithm: str, values: Mapping[str, Any]) -> Settings:
    own = dict(values)
    shared = {key: own.pop(key) for key in RunConfig.model_fields if key in own}
    learner = _build(algorithm, learner_class(algorithm).config_class, own)
    return Settings(learner, _build(algorithm, RunConfig, shared))


def outside_names(algorithm: str, settings: Settings) -> dict[str, Any]:
    """The settings that name a file, a program or a server that a resumed run would use."""
    paths = set(_path_fields(algorithm)) - set(settings.learner.START_FIELDS)
    return {
        key: value
        for key, value in settings.values().items()
        if key in paths and value and not all(map(_OWN_AGENT.fullmatch, _listed(value)))
    }


def _path_fields(algorithm: str) -> tuple[str, ...]:
    return (*learner_class(algorithm).config_class.PATH_FIELDS, *RunConfig.PATH_FIELDS)


def _check_each(algorithm: str, values: Mapping[str, Any], file: Path) -> None:
    """Before they join the defaults, after which nothing tells where a value came from."""
    for model in (learner_class(algorithm).config_class, RunConfig):
        own = {key: value for key, value in values.items() if key in model.model_fields}
        try:
            model.model_validate(own)
        except ValidationError as error:
            for fault in error.errors():
                if fault["loc"] and fault["loc"][0] in own:
                    raise bad_option(f"{file}: {_explain(model, own, fault)}") from None


def _build(algorithm: str, model: type[_Model], values: dict[str, Any]) -> _Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise bad_option(f"{algorithm}: {_explain(model, values, error.errors()[0])}") from None


def _explain(model: type[Config], values: Mapping[str, Any], fault: Mapping[str, Any]) -> str:
    cause: str = fault["msg"].removeprefix("Value error, ").replace("Input should", "it must")
    if not fault["loc"]:
        return cause
    key = str(fault["loc"][0])
    if key not in values:
        return f"the setting {key} must be given"
    if key in model.model_fields and (bounds := bounds_of(model.model_fields[key])):
        is_out_of_bounds = fault["type"].startswith(("greater_than", "less_than", "literal"))
        cause = f"it must be {bounds}" if is_out_of_bounds else f"{cause} ({bounds})"
    return f"{key} cannot be {values[key]!r:.60}: {cause}"


def _standardise(
    algorithm: str, values: Mapping[str, Any], base: Path, source: str
) -> dict[str, Any]:
    known = fields_of(algorithm)
    paths = _path_fields(algorithm)
    given = {}
    for written, value in values.items():
        if (key := written.lower().replace("-", "_")) not in known:
            raise bad_option(
                f"{source}{algorithm} has no setting {quote(written)}; {suggest(key, known)}"
            )
        if get_origin(known[key].annotation) is Literal and isinstance(value, str):
            value = value.lower()
        given[key] = _anchored(value, base) if key in paths else value
    return given


def _anchored(value: Any, base: Path) -> Any:
    """With each existing path made absolute. As in `load_agent`, an agent's name is no path."""
    if isinstance(value, list | tuple):
        return [_anchored(item, base) for item in value]
    if not isinstance(value, str | Path) or value in ("", *_OWN_AGENTS):
        return value
    name, rest = _PATH_AND_REST.findall(str(value))[0]
    path = absolute_path(name if name.startswith("~") else base / name)
    return f"{path}{rest}" if os.path.exists(path) else str(value)  # noqa: PTH110 (never raises)
