"""Start the class's fork server, which forks each student's process.

This script is in `cli` because it gives the students the `eigenlab` command, which `classroom` cannot import.
"""

import gc
import sys

if __name__ == "__main__":
    gc.disable()  # freed objects would leave holes, which each student would fill in a copy of the page

    from tui.classroom.spawn.fork_loop import serve
    from tui.classroom.student.main import Commands
    from tui.cli.arguments import app_request
    from tui.cli.dispatch import main

    serve(sys.argv[1:], Commands(run=main, app_request=app_request))
