"""How a job declares its options, and the Python call and the command line that follow."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, replace
from enum import Flag, auto
from textwrap import fill
from typing import (
    Any,
    ClassVar,
    ParamSpec,
    Protocol,
    Self,
    TypeVar,
    cast,
    dataclass_transform,
    get_type_hints,
)

import numpy as np

from prxl.accuracy.suppression import FEWEST_REPORTED
from prxl.core.domains import choose
from prxl.core.errors import Cure, OutOfRangeError, as_flag, as_word, option, worded
from prxl.core.files import PathLike, check_output, check_suffix
from prxl.tables.cells import as_number, as_text
from prxl.tables.guesses import Guess
from prxl.tables.reading import Progress, several
from prxl.tables.table import is_table, short_name

SUFFIXES = ".xlsx", ".csv"
# Under 5, a group's mean and band come close to each child's own result.
_MIN_GROUPS = range(5, 101)
# Any other value stays text for the job to read, since it may be 90%, or have a decimal comma.
_NUMBERS: dict[object, type] = {
    int | None: int,
    float: float,
    float | None: float,
    Sequence[float] | None: float,
}
# The shared topics follow a job's own, and the last takes any option that none of them lists.
_REST = "Reading the file"
_SHARED_TOPICS = {
    "Norms and tables": ("norms", "norms_columns", "norms_sheet", "sem_columns", "sem_sheet"),
    "Scale scores": ("scale_table", "scale_columns", "scale_step", "same_form", "scale_sheet"),
    "Groups": ("summarize", "compare", "by", "min_group"),
    "Sentences": ("language", "wording", "wording_sheet"),
    "Calculation": ("level", "method", "group"),
    "Rows and columns": (
        *("where", "id", "attempt", "join", "join_sheet", "keep", "ignore"),
        *("hidden_rows", "hidden_columns"),
    ),
    _REST: ("missing", "sheet", "y_sheet", "header_row"),
}


class Kind(Flag):
    """What an option takes. One that is NUMBER | COLUMN takes either."""

    NUMBER = auto()
    PERCENTILE = auto()
    COLUMN = auto()
    # A table: in Python, a DataFrame too.
    FILE = auto()
    SHEET = auto()
    # Some columns' values, as in Grade=3.
    ROWS = auto()
    TEXT = auto()
    CHOICE = auto()
    SWITCH = auto()
    # What belongs to one run, and is no part of the question: the output, say.
    RUN = auto()


NUMBER, PERCENTILE, COLUMN, FILE, SHEET, ROWS, TEXT, CHOICE, SWITCH, RUN = Kind


@dataclass(frozen=True)
class Option:
    """One option. If its `default` is (), it may be given several times.

    label, help: Its name in a form, and what it does. The help puts other options in `backticks`.
    form: How a command writes its value, if its kind does not say. Each word is one argument.
    is_argument: Whether a command takes it with no flag.
    guess: What a form fills it with, given the job's table.
    values_of: The option that names the column whose values it takes.
    lasts: Whether its answer is likely to hold for the next table with the same headings.
    """

    kind: Kind
    label: str
    help: str
    default: Any = None
    form: str = ""
    choices: tuple[str, ...] = ()
    is_argument: bool = False
    guess: Guess | None = None
    values_of: str = ""
    lasts: bool = True

    @property
    def advice(self) -> str:
        """The help, with other options named as the user's door names them."""
        return worded(re.sub(r"`(\w+)`", lambda name: option(name[1]), self.help))

    @property
    def parts(self) -> list[str]:
        """What each of one use's values is. One that has only one value may have no word for it."""
        return ["COLUMN", "VALUE"] if self.kind is ROWS else self.form.split() or [""]

    @property
    def words(self) -> list[str]:
        """Those that it may take in place of a value, as in the form auto|PERCENTILE."""
        return [word for word in self.form.split("|") if word.islower()]

    @property
    def is_repeated(self) -> bool:
        """Whether it takes several values."""
        is_several = self.is_argument and self.form.endswith("...")
        return self.default == () or self.kind is ROWS or is_several

    @property
    def has_default(self) -> bool:
        """Whether it has a value even when none is given."""
        return self.default not in (None, (), MISSING)


def declare(kind: Kind, label: str, help: str, default: Any = None, **more: Any) -> Any:
    """An `Option`, as a field of some Options. Its type there is what Python may give."""
    return Option(kind, label, help, False if kind is SWITCH else default, **more)


def choice(choices: Any, label: str, help: str, default: str | None = None, **more: Any) -> Any:
    """The same, for one of some words."""
    return Option(CHOICE, label, help, default, choices=tuple(choices), **more)


def table(label: str, help: str, form: str) -> Any:
    """The same, for the table that a job is about. It must be given."""
    return Option(FILE, label, help, MISSING, form, is_argument=True)


@dataclass_transform(frozen_default=True, field_specifiers=(table,))
class Options:
    """What a user asked of a job. Each subclass is a dataclass, whose fields are declared.

    Its docstring is the command's help, and `examples` are whole commands. Most users need only the
    `basic` options, which come first. `topics` sorts the others, for a user to find them.
    """

    command: ClassVar[str]
    basic: ClassVar[tuple[str, ...]]
    topics: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    examples: ClassVar[str]
    declared: ClassVar[dict[str, Option]] = {}
    output: PathLike | None
    board: PathLike | None
    min_group: int | None
    force: bool
    progress: Progress | None

    def __init_subclass__(cls) -> None:
        own = {name: each for name, each in vars(cls).items() if isinstance(each, Option)}
        cls.declared = own | cls.declared
        for name, each in own.items():
            setattr(cls, name, field(default=each.default))
        dataclass(frozen=True, eq=False, repr=False)(cls)

    def __post_init__(self) -> None:
        for name, value in self.given.items():
            declared = self.declared[name]
            if declared.choices:
                object.__setattr__(self, name, choose(option(name), value, declared.choices))
            elif declared.kind is COLUMN and not declared.is_repeated:
                object.__setattr__(self, name, str(value))
        if self.min_group is not None and as_number(self.min_group) not in _MIN_GROUPS:
            raise OutOfRangeError(
                f"{option('min_group')} is {as_text(self.min_group)}: write a whole number from "
                f"{_MIN_GROUPS[0]} to {_MIN_GROUPS[-1]}."
            )

    @classmethod
    def by_topic(cls) -> dict[str, list[str]]:
        """Every option once. The tables and the basic options come first, under no topic."""
        tables = [name for name, each in cls.declared.items() if each.is_argument]
        topic_of = dict.fromkeys([*tables, *cls.basic], "")
        for topic, names in [*cls.topics.items(), *_SHARED_TOPICS.items(), (_REST, cls.declared)]:
            for name in filter(cls.declared.__contains__, names):
                topic_of.setdefault(name, topic)
        return {
            topic: [name for name in topic_of if topic_of[name] == topic]
            for topic in topic_of.values()
        }

    @classmethod
    def types(cls) -> dict[str, type]:
        """What each option's text must be turned into: int, float or str."""
        return {name: _NUMBERS.get(hint, str) for name, hint in get_type_hints(cls).items()}

    @property
    def given(self) -> dict[str, Any]:
        """The options that have a value, which may be their default."""
        values = ((name, getattr(self, name)) for name in self.declared)
        return {
            name: value
            for name, value in values
            if value is not None and value is not False
            if not (isinstance(value, tuple | list | dict) and not value)
        }

    @property
    def tables(self) -> list[object]:
        """Every table that is read, none of which may be replaced."""
        values = (value for name, value in self.given.items() if FILE in self.declared[name].kind)
        return [each for value in values for each in sources_in(value) if is_table(each)]

    @property
    def has_one_file(self) -> bool:
        """Whether the output is written under its very name."""
        return "by" not in self.given

    @property
    def fewest(self) -> int:
        """The smallest group whose results a page may show. Every `Privacy` is given this."""
        return int(as_number(self.min_group) or FEWEST_REPORTED)

    def but(self, **changes: Any) -> Self:
        """The same options, with some changed."""
        return replace(cast(Any, self), **changes)

    def as_command(self) -> str:
        """The command that asks the same, without defaults. Files lose their folders."""
        words = ["prxl", self.command]
        for name, value in self.given.items():
            declared, flag = self.declared[name], as_flag(Cure(name))
            if declared.is_argument:
                words += [as_word(short_name(each)) for each in sources_in(value)]
            elif RUN not in declared.kind:
                uses = _uses(declared, value)
                words += [" ".join([flag, *map(as_word, map(as_text, use))]) for use in uses]
        return " ".join(words)


def sources_in(value: Any) -> list[Any]:
    """An option that may be one table or several, as a list."""
    return list(value) if isinstance(value, list | tuple) else [value]


def _uses(declared: Option, value: Any) -> Iterator[list[Any]]:
    """The words after each use of an option's flag."""
    if declared.kind is SWITCH:
        yield []
    elif FILE in declared.kind and is_table(value):
        yield [short_name(value)]
    elif isinstance(value, Mapping):
        yield from ([f"{name}={as_text(one)}"] for name in value for one in several(value[name]))
    elif declared.is_repeated:
        for each in several(value):
            yield [short_name(each)] if FILE in declared.kind and is_table(each) else several(each)
    elif " " in declared.form:
        yield several(value)
    elif isinstance(value, list | tuple | np.ndarray):
        yield [",".join(map(as_text, value))]
    elif value != declared.default:
        yield [value]


class Writable(Protocol):
    """What a job gives: a `Result`, whose module imports this one."""

    @property
    def write(self) -> Callable[..., Any]: ...


_Declared = ParamSpec("_Declared")
_Options = TypeVar("_Options", bound=Options)
_Made = TypeVar("_Made", bound=Writable)
_Given = TypeVar("_Given", covariant=True)


class Job(Protocol[_Declared, _Given]):
    """A function that takes some `options` as its arguments."""

    options: type[Options]

    def __call__(self, *args: _Declared.args, **kwargs: _Declared.kwargs) -> _Given: ...


def job(
    options: Callable[_Declared, _Options],
) -> Callable[[Callable[[_Options], _Made]], Job[_Declared, _Made]]:
    """Make a function of some Options into the Python call, which also writes any `output`."""

    def decorate(run: Callable[[_Options], _Made]) -> Job[_Declared, _Made]:
        def call(*args: _Declared.args, **kwargs: _Declared.kwargs) -> _Made:
            asked = options(*args, **kwargs)
            output, board, force = asked.output, asked.board, asked.force
            # What would stop the writing must not wait for the work.
            if output is not None:
                check_suffix(output, *SUFFIXES)
                if asked.has_one_file:
                    check_output(output, force=force, inputs=asked.tables)
            if board is not None:
                check_output(check_suffix(board, ".xlsx"), force=force, inputs=asked.tables)
            made = run(asked)
            if output is not None or board is not None:
                made.write(output, board=board, force=force, progress=asked.progress)
            return made

        declared = cast(type[Options], options).declared
        # So that Python's own error for a wrong keyword names the function that was called.
        vars(options)["__init__"].__qualname__ = run.__name__
        own = inspect.signature(options).parameters
        in_order = sorted((own[name] for name in declared), key=lambda each: each.kind)
        made = inspect.signature(run).return_annotation
        lines = (
            fill(f"{n}: {each.help}", 96, subsequent_indent="    ") for n, each in declared.items()
        )
        call.__doc__ = "\n".join([inspect.cleandoc(run.__doc__ or ""), "", *lines])
        call.__module__, call.__name__, call.__qualname__ = run.__module__, *[run.__name__] * 2
        vars(call).update(
            options=options, __signature__=inspect.Signature(in_order, return_annotation=made)
        )
        return cast(Job[_Declared, _Made], call)

    return decorate
