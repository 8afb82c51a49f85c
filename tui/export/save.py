"""Save a state's result to a file, in the format that the file's suffix names."""

import io
import os
from pathlib import Path

from engine.errors import InputError
from tui import labs
from tui.core.context import Context
from tui.core.file_writing import writable_path, write_file
from tui.core.input_files import InputFiles
from tui.core.policy import Policy
from tui.core.state import State
from tui.export.json_csv import result_pieces
from tui.export.overwriting import check_replaceable, with_checksum
from tui.export.view_tables import result_with_view_tables
from tui.lessons.writer import one_step_lesson
from tui.workspace.scene import result_and_scene

FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
SUFFIXES = (".html", *FIGURE_SUFFIXES, ".csv", ".json", ".toml", ".graphml", ".gexf")


def check_destination(name: str, read: InputFiles, policy: Policy, *, is_handout: bool = False) -> Path:
    """Check that the file `name` may be written, and return its path.

    Raise an InputError if its suffix is not in SUFFIXES, it is among the files that were `read`, or it holds
    a lesson, answers or marks. With `is_handout`, it may replace an unedited file from `eigenlab assign`.
    """
    policy.permit_writing()
    path = Path(os.path.expanduser(name))
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"Cannot tell what to save from the name {name}. End it with {', '.join(SUFFIXES)}.")
    if read.has_name(name) if policy.guest else path in read:
        raise InputError(f"Saving as {name} would destroy a file that was read here. Choose another name.")
    path = writable_path(name, policy)
    check_replaceable(path, name, by_handout=is_handout)
    return path


def add_discussion_images(read: InputFiles, state: State, context: Context) -> None:
    """Add the images in the report's discussion to `read`, so that no save overwrites them."""
    if state.report.discussion:
        from tui.export.report.student_work import discussion_images  # matplotlib is slow to load

        for image in discussion_images(state.report.discussion, context):
            read.add(image)


def save(name: str, state: State, table: str | None, context: Context) -> None:
    """Write the state's result to the named file. `table` chooses what a CSV file holds.

    The caller must first call `check_destination` with all the files that it has read.
    """
    read = InputFiles()
    read.add_state(state)
    add_discussion_images(read, state, context)
    path = check_destination(name, read, context.policy)
    write_file(name, _content(name, path.suffix.lower(), state, table, context), context.policy)


def _content(name: str, suffix: str, state: State, table: str | None, context: Context) -> bytes:
    """Return the bytes to save in the file `name`, in the format of its suffix.

    `table` chooses the table for CSV, or an extra table for JSON.
    """
    lab = labs.load(state.lab)
    match suffix:
        case ".html":
            from tui.export.report.page import report_html  # matplotlib is slow to load

            return report_html(state, context).encode()
        case ".json" | ".csv":
            pieces = result_pieces(suffix[1:], state.lab, result_with_view_tables(state, context), table)
            buffer = io.BytesIO()
            buffer.writelines(piece.encode() for piece in pieces)
            return buffer.getvalue()
        case ".graphml" | ".gexf":
            if suffix not in lab.files:
                raise InputError(f"{lab.name} has no graph to save as {name}. End it with .csv or .json.")
            return lab.files[suffix](result_with_view_tables(state, context), context)
    scene = result_and_scene(state, context, companion=suffix in FIGURE_SUFFIXES)[1].with_labels()
    sentence = scene.picture.sentence
    if suffix == ".toml":
        title = lab.view(state.view, state.params).title
        text = one_step_lesson(state, title, sentence, Path(name).expanduser().parent)
        return with_checksum(text).encode(errors="replace")
    from tui.charts.figure import figure_file

    if not scene.picture.panels:
        raise InputError(f"There is no figure to save: {sentence}")
    caption = " ".join(filter(None, [sentence, scene.difference, scene.credit]))
    return figure_file(scene.all_panels, suffix[1:], caption)
