"""The class server, for Linux and macOS.

`ssh` holds the keys and the connections, and `spawn` runs a process for each student. Between those, and
from the teacher's app (`presenter`), only the JSON of `messages` travels.
"""
