"""Run every benchmark, and print the manual's tables of performance: `python -m benchmarks`.

Words after the command pick the benchmarks whose names hold one of them. It needs Linux or macOS.
"""

import os
import platform
import sys
from collections.abc import Callable
from importlib import import_module
from importlib.metadata import version
from typing import Any

from benchmarks.measure import isolated, run_limit, run_race

# Each module's races, and the multiples of their usual size at which they are run.
SCALES = {
    "report": (1, 3),
    "template": (1,),
    "accuracy": (1, 10),
    "equating": (1, 10),
    "groups": (1, 10),
    "irt": (1, 10),
    "item_races": (1, 3),
    "selection": (1, 10),
}


def main(words: list[str]) -> int:
    def chosen(each: Callable[..., Any]) -> bool:
        return not words or any(word in f"{each.__module__}.{each.__name__}" for word in words)

    # With defusedxml, which a test tool brings, openpyxl reads more slowly than users' does.
    os.environ["OPENPYXL_DEFUSEDXML"] = "False"
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "pyequate"))
    print(
        f"{platform.system()} {platform.machine()}, Python {platform.python_version()}, {libraries}"
    )
    tables = (import_module(f"benchmarks.{name}").table for name in ("commands", "cells"))
    for table in filter(chosen, tables):
        print("", *table(), sep="\n", flush=True)
    print("\n| Work | Beside | Ratio | Target | Seconds | Peak MB |\n|---|---|---|---|--:|--:|")
    all_met = True
    for name, scales in SCALES.items():
        for make in filter(chosen, import_module(f"benchmarks.{name}").RACES):
            for scale in scales:
                line, met = isolated(run_race, make, scale)
                print(line, flush=True)
                all_met &= met
    print("\n| Input | Outcome | Seconds | Peak MB |\n|---|---|--:|--:|")
    for try_limit in filter(chosen, import_module("benchmarks.limits").LIMITS):
        print(isolated(run_limit, try_limit), flush=True)
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
