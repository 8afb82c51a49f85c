"""`eigenlab serve` and `eigenlab present`: start the class server, or the teacher's app."""

import argparse
import os
from collections.abc import Sequence
from dataclasses import replace

from platformdirs import user_state_path

from engine.errors import InputError
from tui.classroom.settings import Settings
from tui.classroom.store.folders import FOLDER_NAME
from tui.cli.arguments import app_request
from tui.cli.flags import Parser, add_roster_flag, path_argument
from tui.core.policy import Policy

STUDENT_MODULE = "tui.cli.students"  # the program of the process that students are forked from


def serve(argv: Sequence[str]) -> int:
    """Run the class server until it is stopped, and return the exit status."""
    parser = Parser("eigenlab serve", "Serve the app to a class, who join with ssh or a browser.")
    flag = parser.add_argument
    flag("--host", default="127.0.0.1", help="Where to listen. Default: this machine only. All: 0.0.0.0.")
    flag("--port", type=int, default=2222, metavar="N", help="Default: 2222. 0 takes a free one.")
    flag("--web-port", type=int, metavar="N", help="Also serve browsers, on this port. 0 takes a free one.")
    flag("--web-host", metavar="ADDRESS", help="Where the page listens, if not on --host: for a proxy.")
    flag(
        "--tls-cert",
        type=path_argument,
        metavar="FILE",
        help="The page's certificate. Default: a self-signed one.",
    )
    flag("--tls-key", type=path_argument, metavar="FILE", help="That certificate's private key.")
    flag("--address", metavar="NAME", help="This machine's name in the commands that students are shown.")
    flag("--password-file", type=path_argument, metavar="FILE", help="Its first line is the class password.")
    flag(
        "--authorized-keys",
        type=path_argument,
        metavar="FILE",
        help="The students' public keys, one on each line.",
    )
    add_roster_flag(parser, "The students' names. Each gets a password and a folder of their own.")
    flag("--quota", type=int, default=100, metavar="MB", help="For each student's folder. Default: 100.")
    add_state_flag(parser)
    flag(
        "--data",
        type=path_argument,
        metavar="DIR",
        help="Offer this folder's data files and lessons, read-only.",
    )
    flag("--max-students", type=int, default=100, metavar="N", help="Apps and commands. Default: 100.")
    flag("--idle-minutes", type=float, default=30, metavar="X", help="Drop the idle after this. Default: 30.")
    flag("--max-seconds", type=int, default=30, metavar="N", help="For one computation. Default: 30.")
    options = parser.parse_args(argv)
    bounds = {
        "port": (0, 65535),
        "web_port": (0, 65535),
        "max_students": (1, 2000),
        "idle_minutes": (0.01, 10000),
        "max_seconds": (1, 10000),
        "quota": (1, 100_000),
    }
    for name, (least, most) in bounds.items():
        if (value := getattr(options, name)) is not None and not least <= value <= most:
            raise InputError(f"--{name.replace('_', '-')} must be from {least} to {most}, not {value}.")
    if not options.host.strip():
        raise InputError("--host is empty. For every network, say: --host 0.0.0.0")
    if options.data and not (os.path.isdir(options.data) and os.access(options.data, os.R_OK | os.X_OK)):
        raise InputError(f"--data must be a folder that can be read, and {options.data} is not.")
    if options.data and options.data.resolve().is_relative_to((options.state / FOLDER_NAME).resolve()):
        raise InputError("--data is among the students' own folders. Keep the class's files elsewhere.")
    if options.roster and (options.password_file or options.authorized_keys):
        raise InputError(
            "With --roster each student has a password of their own, and a shared password or key would let "
            "anyone join as another. Leave out --password-file and --authorized-keys."
        )
    _check_browser_flags(options)
    settings = Settings(
        host=options.host,
        port=options.port,
        address=options.address,
        state=options.state,
        data=options.data and options.data.resolve(),
        max_students=options.max_students,
        idle_minutes=options.idle_minutes,
        max_seconds=options.max_seconds,
        roster=options.roster,
        quota_bytes=1_000_000 * options.quota,
        web_port=options.web_port,
        tls_cert=options.tls_cert,
        tls_key=options.tls_key,
        web_host=options.web_host,
    )
    from tui.classroom.serve import run  # asyncssh is slow to load

    return run(settings, options.password_file, options.authorized_keys, STUDENT_MODULE)


def _check_browser_flags(options: argparse.Namespace) -> None:
    if bool(options.tls_cert) != bool(options.tls_key):
        raise InputError("--tls-cert and --tls-key go together. Give both, or neither.")
    if options.web_port is None:
        if options.tls_cert:
            raise InputError("--tls-cert and --tls-key are for browsers. Add --web-port, or leave them out.")
        if options.web_host is not None:
            raise InputError("--web-host is for browsers. Add --web-port, or leave it out.")
        return
    if options.web_host is not None and not options.web_host.strip():
        raise InputError("--web-host is empty. Behind a proxy, say: --web-host 127.0.0.1")
    if options.web_port == options.port != 0:
        raise InputError(f"SSH uses port {options.port}. Choose another --web-port.")
    if options.authorized_keys and not options.password_file:
        raise InputError(
            "A browser logs in with a password, and with --authorized-keys alone the class has none. "
            "Add --password-file, or leave out --web-port."
        )


def present(argv: Sequence[str]) -> int:
    """Open the app for the class to follow, and return the exit status."""
    about = "Open the app, and let the students of `eigenlab serve` follow it."
    parser = Parser(
        "eigenlab present", about, "A lab or a lesson, and its flags, are as for eigenlab itself."
    )
    parser.usage = "eigenlab present [--state DIR] [--private] [LAB [ARG] [flags] | LESSON]"
    add_state_flag(parser)
    private = "Only list who is here and how far they are, for a terminal that is not projected."
    parser.add_argument("--private", action="store_true", help=private)
    options, rest = parser.parse_known_args(argv)
    from tui.classroom.teacher.teacher_link import run

    request = replace(app_request(rest, Policy()), offers_course=False)  # it would hide who is following
    return run(options.state, request, private=options.private)


def add_state_flag(parser: Parser) -> None:
    """Add the flag --state, which names the class server's folder."""
    parser.add_argument(
        "--state",
        type=path_argument,
        default=user_state_path("eigenlab", False),
        metavar="DIR",
        help="The server's own folder, with its host key and the class's records. Default: %(default)s.",
    )
