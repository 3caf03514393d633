"""`surfdom step`: the command behind each rule. Each imports only what it needs, as a build starts many."""

import typer

from surfdom.cli.steps import datasets, methods, scores, structures

app = typer.Typer(no_args_is_help=True, help="Run one rule of the workflow by hand.", rich_markup_mode=None)
for module in (datasets, structures, methods, scores):
    app.add_typer(module.app)
