"""The process that a button starts. Its arguments come from `ribbon.press`."""

import gc
import sys
from pkgutil import resolve_name

# Libraries and sheets are many objects that last, and the collector would keep going over them.
gc.set_threshold(500_000)
resolve_name("prxl.window.app:main")(*sys.argv[1:])
