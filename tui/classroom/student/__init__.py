"""The code that runs in a student's own process: the app or a command, and its link to the server."""
