"""Run the app or a command in a student's own process, connected to the class server."""
