"""The class server, for Linux and macOS.

`ssh` and `web` are the ways in. Either gives a `Session` to a student who has logged in, and `spawn` runs a
process for it. That process writes nothing: it asks the server, which alone writes to the `store`. Between
them, and from the teacher's app (`presenter`), only JSON travels.
"""
