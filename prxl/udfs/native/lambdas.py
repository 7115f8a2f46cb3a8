"""The catalogue's native formulas as named LAMBDAs that follow the add-in's rules for cells."""

from dataclasses import replace

from prxl.accuracy.sittings import MOST_SITTINGS
from prxl.udfs.arguments import MAX_CELLS
from prxl.udfs.catalogue import CATALOGUE
from prxl.udfs.declaration import Argument, Function, Kind, literal
from prxl.udfs.native import LAMBDAS, anchors, classification, groups, readers
from prxl.udfs.native.battery_of_two import unpacked, unpacking
from prxl.udfs.native.steps import DIGITS, RULE, Formula
from prxl.udfs.native.syntax import Definition, conditions, helper, let, substitute

MAX_COMMENT = 255
# Marks a blank optional number on its way to its default. No optional number may be negative.
_BLANK = "-1"


def definitions() -> list[Definition]:
    """Every name that a workbook needs: the functions, then what they rely on."""
    names = [_define(CATALOGUE[name], formula) for name, formula in LAMBDAS.items()]
    for name, formula in LAMBDAS.items():
        if formula.for_two_tests:
            names.append(_define(unpacked(CATALOGUE[name]), replace(formula, for_two_tests=False)))
    names += [readers.NUMBER, readers.WORDS, readers.ENTRY, readers.TABLE, readers.RANKS]
    names += [groups.FIT, anchors.GROUP, classification.CUTS, classification.HIGHER]
    for name, what, values in RULE:
        names.append(helper(name, "", literal([values]), f"an integral's {what}s"))
    return names


def _define(function: Function, formula: Formula) -> Definition:
    body = unpacking(function) if formula.for_two_tests else _body(function, formula)
    limit = " Unsmoothed only." if formula.only else ""
    about = function.help + (f" Not for {formula.lacks}." if formula.lacks else limit)
    if len(with_signature := f"{function.signature}: {about}") <= MAX_COMMENT:
        about = with_signature
    return Definition(function.name, function.parameters, body, about)


def _body(function: Function, formula: Formula) -> str:
    """Read the arguments, and give the answer if all of them can be used."""
    spilling = [argument for argument in function.arguments if argument.spills]
    rows = [argument.name for argument in spilling if argument.kind is Kind.ROWS]
    options = [a for a in function.arguments if a.options and a.name not in formula.only]
    steps = {f"{a.name}_{'cells' if a.name in rows else 'all'}": _read_numbers(a) for a in spilling}
    steps |= {f"{name}_all": _row_numbers(f"{name}_cells") for name in rows}
    steps |= {f"{argument.name}_chosen": _read_option(argument) for argument in options}
    for prefix in formula.tables:
        steps |= readers.table_steps(prefix)
    steps |= formula.from_ranges

    usable = [f'{argument.name}_chosen<>""' for argument in options]
    usable += [f"{prefix}total>0" for prefix in formula.tables]
    usable += [_is_default(name, value) for name, value in formula.only.items()]
    usable += ["size>0"] if "size" in formula.from_ranges else []
    if spilling:
        # Added to an argument, this spreads it over the grid, with the leftmost error in a cell.
        steps["zero"] = "+".join(f"0*{argument.name}_all" for argument in spilling)
        # Ranges that differ in size leave #N/A in this, and nothing else does.
        steps["grid"] = "+".join(f"IFERROR(0*{argument.name}_all,0)" for argument in spilling)
        usable += ["ISNUMBER(SUM(grid))"]
        usable += ["COLUMNS(grid)=1"] if function.results or rows else []
        usable += [f"COLUMNS({name})<={MOST_SITTINGS}" for name in rows]

    # LET may not reuse a parameter's name, so what has been read goes by another.
    renamed = {argument.name: f"{argument.name}_now" for argument in spilling}
    renamed |= {argument.name: f"{argument.name}_chosen" for argument in options}
    renamed |= {f"{prefix}step": f"{prefix}spacing" for prefix in formula.tables}
    answer = substitute(
        _answer(spilling, _searched(formula) if formula.unknown else formula), renamed
    )
    return let(steps, f"IF(AND({','.join(usable)}),{answer},#VALUE!)")


def _answer(spilling: list[Argument], formula: Formula) -> str:
    """A whole table, one number, or the results for every cell of the `spilling` arguments."""
    if formula.header:
        table = f"VSTACK({literal([formula.header])},HSTACK({','.join(formula.results)}))"
        return let(formula.steps, table)
    if not spilling:
        return str(formula)
    spills = [_spill(spilling, formula, result) for result in formula.results]
    spill = f"HSTACK({','.join(spills)})" if len(spills) > 1 else spills[0]
    return f"IF(ROWS(grid)*COLUMNS(grid)>{MAX_CELLS},#NUM!,{spill})"


def _searched(formula: Formula) -> Formula:
    reached = let(
        {formula.unknown: "so_far+2^-digit", **formula.steps},
        f"IF(({formula.results[0]})<prob,{formula.unknown},so_far)",
    )
    return Formula({}, (f"REDUCE(0,SEQUENCE({DIGITS}),LAMBDA(so_far,digit,{reached}))",))


def _read_numbers(argument: Argument) -> str:
    name = argument.name
    number = f"PRXL_NUMBER(cell,words,{literal(argument.domain.proportion)})"
    if tests := conditions("number", argument.domain):
        number = f"LET(number,{number},IF(AND({','.join(tests)}),number,#NUM!))"
    if argument.optional or argument.kind is Kind.ROWS:
        number = f'IF(TRIM(words)="",{_BLANK},{number})'
    read = f'MAP({name},{name}&"",LAMBDA(cell,words,{number}))'
    return f"IF(ISOMITTED({name}),{_BLANK if argument.optional else '#N/A'},{read})"


def _row_numbers(cells: str) -> str:
    """Each row's number, which MAP can take in its place, or else its leftmost error."""
    numbered = f"IF(MAX(CHOOSEROWS({cells},line))={_BLANK},#N/A,line)"
    return f"MAP(SEQUENCE(ROWS({cells})),LAMBDA(line,{numbered}))"


def _read_option(argument: Argument) -> str:
    name, default = argument.name, literal(argument.options[0]) if argument.optional else "#VALUE!"
    cases = "".join(f'"{option}","{option}",' for option in argument.options)
    return f'IF(ISOMITTED({name}),{default},SWITCH(PRXL_WORDS({name}),"",{default},{cases}#VALUE!))'


def _is_default(name: str, value: str | float | None) -> str:
    accepted = ["", literal(value).strip('"')] if value else [""]
    return f"IF(ISOMITTED({name}),TRUE,OR(PRXL_WORDS({name})={literal([accepted])}))"


def _spill(spilling: list[Argument], formula: Formula, result: str) -> str:
    """One result for every cell of the grid."""
    parameters, defaults, rows = [], {}, {}
    for argument in spilling:
        name, default = argument.name, argument.default
        if argument.kind is Kind.ROWS:
            parameters.append(f"{name}_line")
            rows[f"{name}_row"] = f"TOCOL(CHOOSEROWS({name}_cells,{name}_line))"
            rows[name] = f"FILTER({name}_row,{name}_row<>{_BLANK})"
        elif argument.optional:
            parameters.append(given := f"{name}_or_blank")
            fallback = default if isinstance(default, str) else literal(default)
            defaults[name] = f"IF({given}={_BLANK},{fallback},{given})"
        else:
            parameters.append(name)
    grids = ",".join(f"zero+{argument.name}_all" for argument in spilling)
    first, answer = spilling[0].name, let({**defaults, **rows, **formula.steps}, result)
    return f"MAP({grids},LAMBDA({','.join(parameters)},IF(ISERROR({first}),{first},{answer})))"
