"""The program of a class's fork server. It is here because a student's commands are those of `eigenlab`."""

import gc
import sys

if __name__ == "__main__":
    gc.disable()  # freed objects would leave holes, which each student would fill in a copy of the page

    from tui.classroom.spawn.fork_loop import serve
    from tui.classroom.student.main import Commands
    from tui.cli.arguments import app_request
    from tui.cli.dispatch import main

    serve(sys.argv[1:], Commands(run=main, app_request=app_request))
