"""What a report holds beside the result."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ReportOptions:
    """Hold the options of the HTML report. They change no number, and lesson files do not store them."""

    all_views: bool = False
    author: str | None = None
    discussion: str | None = None  # a Markdown file
    code: str | None = None  # a Python file, which is shown and never run

    @property
    def files(self) -> list[str]:
        """Return the names of the files that the report reads."""
        return [name for name in (self.discussion, self.code) if name]

    def flags(self) -> list[str]:
        """Return the command-line arguments that give these options."""
        words = ["--all-views"] if self.all_views else []
        for name in ("author", "discussion", "code"):
            if value := getattr(self, name):
                words += [f"--{name}={value}"] if value.startswith("-") else [f"--{name}", value]
        return words


PLAIN_REPORT = ReportOptions()
