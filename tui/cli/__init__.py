"""Implement the `eigenlab` command, with a module for each of its subcommands."""

from tui.cli.dispatch import main

__all__ = ["main"]
