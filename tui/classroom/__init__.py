"""The class server, for Linux and macOS. Its code is arranged by the process in which it runs.

The server's process starts in `serve`. It runs `ssh` and `web`, which log students in, and `server`, which
runs their sessions. `spawn` forks a process for each session, which runs `student`. The teacher's app and
commands run `teacher`. The server and the teacher's commands write to `store`. The other modules here are
shared by several processes.
"""
