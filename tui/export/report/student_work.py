"""Read a student's discussion and code, and lay them out as sections of their report."""

import base64
import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath

from engine.errors import InputError
from engine.files import read_file
from tui.core.context import Context
from tui.core.state import ReportOptions
from tui.core.text_files import TextFile, is_notebook, read_code_cells, read_text
from tui.export.report.markdown import code_html, code_style, image_names, markdown_html
from tui.export.report.markup import tag

MAX_IMAGE_BYTES = 20_000_000  # of all the images in a discussion

_DISCUSSION_SUFFIXES = (".md", ".markdown", ".txt", "")  # a pipe has none
_IMAGE_SIGNATURES = {b"\x89PNG\r\n\x1a\n": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif"}
_ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:")


@dataclass(frozen=True)
class StudentSections:
    """Hold the HTML of a report's Discussion and Code sections and their CSS, or "" if there are none."""

    html: str
    style: str


def read_student_sections(options: ReportOptions, context: Context) -> StudentSections:
    """Read and lay out the discussion and the code, or raise an InputError that names the file at fault."""
    parts = []
    if options.discussion:
        context.policy.locate(options.discussion)  # report a missing file before a wrong suffix
        if PurePath(options.discussion).suffix.lower() not in _DISCUSSION_SUFFIXES:
            raise InputError(
                f"The discussion must be Markdown, and {options.discussion} is not named so. "
                "Save it as plain text, in a file that ends with .md."
            )
        discussion = _read(options.discussion, context)
        body = markdown_html(discussion.text, _ImageReader(discussion.name, context).data_url)
        parts += [
            tag("h2", "Discussion"),
            *_encoding_note(discussion),
            f'<div class="discussion">{body}</div>',
        ]
    if options.code:
        code = _read_code(options.code, context)
        if context.policy.is_class_file(options.code):
            raise InputError(
                f"{options.code} is one of the class's files. A report shows only code of your own."
            )
        source = f"{PurePath(code.name).name}, as it was handed in. Showing it here does not run or check it."
        parts += [tag("h2", "Code"), tag("p", source, "aside"), *_encoding_note(code)]
        parts.append(code_html(code.text, numbered=True))
    return StudentSections("\n".join(parts), code_style() if parts else "")


def discussion_images(discussion: str, context: Context) -> list[str]:
    """Return the existing image files that a discussion shows, named from the current folder."""
    try:
        text = _read(discussion, context).text
    except InputError:
        return []  # making the report says what is wrong with the file
    files = (str(PurePath(discussion).parent / name) for name in image_names(text))
    return [file for file in files if context.policy.version(file) is not None]


def _read(name: str, context: Context) -> TextFile:
    # Cached because a pipe can be read only once.
    key = ("text file", name, context.policy.version(name))
    file = context.cached(key, partial(read_text, name, context.policy))
    if not file.text.strip():
        raise InputError(f"{name} is empty. Save your work in it, or leave it out of the report.")
    return file


def _read_code(name: str, context: Context) -> TextFile:
    if not is_notebook(name):
        return _read(name, context)
    return TextFile(name, "\n\n".join(read_code_cells(name, context.policy)), guessed_encoding=False)


def _encoding_note(file: TextFile) -> list[str]:
    note = f"{PurePath(file.name).name} is not Unicode, and was read as Western European. Check its accents."
    return [tag("p", note, "warning")] if file.guessed_encoding else []


class _ImageReader:
    """Read the images of one discussion, from its folder or below, up to MAX_IMAGE_BYTES in all."""

    def __init__(self, discussion: str, context: Context) -> None:
        self._discussion = discussion
        self._policy = context.policy
        self._bytes_read = 0

    def data_url(self, name: str) -> str:
        """Read the named image, and return it as a data: URL."""
        try:
            raw = self._read(name)
        except InputError as error:
            raise InputError(f"{self._discussion} shows the image {name[:200]}. {error}") from None
        kind = next((kind for start, kind in _IMAGE_SIGNATURES.items() if raw.startswith(start)), None)
        if kind is None:
            raise InputError(
                f"{self._discussion} shows {name}, which is no PNG, JPEG or GIF. Save it as a PNG."
            )
        return f"data:image/{kind};base64,{base64.b64encode(raw).decode()}"

    def _read(self, name: str) -> bytes:
        # A teacher who rebuilds a student's report must not have their own pictures embedded in it.
        if _ABSOLUTE.match(name) or ".." in PurePath(name).parts:
            raise InputError("Put it in the discussion's folder, and name it from there.")
        file = str(PurePath(self._discussion).parent / name)
        limits = self._policy.limits
        room = replace(limits, file_bytes=min(MAX_IMAGE_BYTES, limits.file_bytes))
        raw = read_file(self._policy.locate(file), file, room)
        self._bytes_read += len(raw)
        if self._bytes_read > room.file_bytes:
            raise InputError(
                f"That takes its images past {room.file_bytes / 1e6:g} MB in all. Use smaller ones."
            )
        return raw
