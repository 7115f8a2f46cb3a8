"""The worksheet functions. `call` runs exactly what a cell runs."""

from prxl.udfs.evaluation import call, explain

__all__ = ["call", "explain"]
