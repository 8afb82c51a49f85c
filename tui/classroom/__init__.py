"""The class server, for Linux and macOS.

The server (`server`, `door`, `hall`, `seat`) holds the keys and the connections, and only moves bytes.
The nursery (`nursery`, `preload`) is a separate interpreter that holds neither, and forks a process for
each student (`student`, `driver`). Between them, and from the teacher (`presenter`), only JSON travels.
"""
