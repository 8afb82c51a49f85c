"""Checks of a student's own code: it runs in another process, and its results are compared with ours."""

from tui.lessons.checks import kernel_ridge, laplacian, ridge
from tui.lessons.checks.verdicts import Verdict, check_file, failed_checks

__all__ = ["TASKS", "Verdict", "check_file", "failed_checks"]

TASKS = {task.name: task for task in (kernel_ridge.TASK, ridge.TASK, laplacian.TASK)}
