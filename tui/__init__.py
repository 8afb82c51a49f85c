"""Everything a person sees. Programs use the command, `engine` and `graphs`; nothing here is public."""

__version__ = "0.1.0"
