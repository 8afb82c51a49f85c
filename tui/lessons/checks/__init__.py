"""Check a student's own code: run it in another process, and compare its results with eigenlab's."""

from tui.lessons.checks import kernel_ridge, laplacian, ridge
from tui.lessons.checks.verdicts import Verdict, check_file, failed_checks

__all__ = ["TASKS", "Verdict", "check_file", "failed_checks"]

TASKS = {task.name: task for task in (kernel_ridge.TASK, ridge.TASK, laplacian.TASK)}
