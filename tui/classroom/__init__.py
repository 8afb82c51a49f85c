"""The class server, for Linux and macOS. The subpackages are named for the process in which they run.

The server's process (`serve`) runs `ssh` and `web`, which log students in, and `server`, which gives each
login a session. Only that process writes to `store`. `spawn` forks a process for each session, which runs
`student`. The teacher's own app runs `teacher`. The processes exchange JSON, and share the other
modules here.
"""
