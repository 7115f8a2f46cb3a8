"""A form and its runner, worked as the window works them."""

import pytest

from prxl import InputError
from prxl.window.form import Form
from prxl.window.runner import Runner


def untold(rows, total):
    pass


def filled(command, table, excel=None, **typed):
    """A form that has looked at its table. A value is a word, or a list of uses."""
    form = Form(command)
    form.runner, typed = Runner(form, excel), {form.main: table} | typed
    form.typed = {n: uses if isinstance(uses, list) else [[str(uses)]] for n, uses in typed.items()}
    form.see(form.runner.look(form.typed, untold))
    return form


def run(form):
    form.see(form.runner.look(form.typed, untold, afresh=True))
    return form.runner.run(form.answers, untold)


def save(form, path, force=False):
    form.runner.save(run(form), path, force, untold)
    return path


def fault(form):
    """The field that the error is beside, and its message."""
    with pytest.raises(InputError) as refusal:
        run(form)
    fields, message = form.fault(refusal.value)
    return fields[0], message
