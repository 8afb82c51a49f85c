"""List the students' attendance, and copy their files out of the state folder, for `eigenlab class`."""

import filecmp
import os
import shutil
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from engine.errors import InputError
from engine.phrases import counted
from tui.classroom.identity import Student
from tui.classroom.store.database import Attendance, Database
from tui.classroom.store.folders import FOLDER_NAME, files_in, student_folder_path
from tui.core.private_files import mark_private
from tui.export.marked_sheet import file_name_for


def list_attendance(state: Path, database: Database) -> list[Attendance]:
    """Return each student's attendance under their current name, including days with only an upload."""
    names = {student.key: student.name for student in database.enrolments()}
    days = {(day.student.id, day.day): day for day in database.attendance()}
    for student, folder in _student_folders(state, database):
        uploads: dict[str, list[float]] = {}
        for status in files_in(folder).values():
            uploads.setdefault(time.strftime("%Y-%m-%d", time.localtime(status.st_mtime)), []).append(
                status.st_mtime
            )
        for day, times in uploads.items():
            days.setdefault((student.id, day), Attendance(student, day, min(times), max(times), visits=1))
    return [
        replace(day, student=replace(day.student, name=names[day.student.key]))
        if day.student.is_proven and day.student.key in names
        else day
        for _, day in sorted(days.items())
    ]


def collect_files(state: Path, database: Database, target: Path) -> list[str]:
    """Copy each student's files into their own subfolder of `target`, and return lines to print.

    An existing file with different content, such as one that the teacher has marked, is never overwritten.
    The lines name each such file, and then count the files and students.
    """
    copied = 0
    used_names: set[str] = set()
    notes = []
    try:
        target.mkdir(parents=True, exist_ok=True)
        for student, source in _student_folders(state, database):
            if not (files := files_in(source)):
                continue
            name = file_name_for(student.name)
            if name.casefold() in used_names:  # a student who left, and a later one of the same name
                name = file_name_for(f"{student.name} ({student.login})")
            used_names.add(name.casefold())
            subfolder = target / name
            subfolder.mkdir(exist_ok=True)
            mark_private(subfolder)
            for file in files:
                copy = _free_path(source / file, subfolder)
                if copy.name != file:
                    notes.append(
                        f"{subfolder / file} differs and is kept. The student's file is {copy.name}."
                    )
                shutil.copy2(source / file, copy)
                copied += 1
    except OSError as error:
        raise InputError(f"Cannot collect into {target}: {error.strerror}. Choose another folder.") from None
    return [
        *notes,
        f"Collected {counted(copied, 'file')} of {counted(len(used_names), 'student')} in {target}.",
    ]


def _student_folders(state: Path, database: Database) -> Iterator[tuple[Student, Path]]:
    """Yield the owner and the path of every student's folder, using the best name that the database has."""
    names = {key: key for key in database.passwords()}
    names |= {day.student.key: day.student.name for day in database.attendance() if day.student.is_proven}
    students = {key: Student(name, key, is_proven=True) for key, name in names.items()}
    students |= {enrolment.key: enrolment.student() for enrolment in database.enrolments()}
    owners = {student_folder_path(state, key): student for key, student in students.items()}
    for folder in sorted((state / FOLDER_NAME).glob("*/")):
        yield owners.get(folder) or Student(folder.name, folder.name, is_proven=True), folder


def _free_path(source: Path, folder: Path) -> Path:
    """Return the first of NAME, NAME (2), … in `folder` that is unused or is a copy of `source`."""
    path = folder / source.name
    number = 1
    while os.path.lexists(path) and not (path.is_file() and filecmp.cmp(source, path, shallow=False)):
        number += 1
        path = folder / f"{source.stem} ({number}){source.suffix}"
    return path
