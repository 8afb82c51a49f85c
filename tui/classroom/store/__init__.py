"""The class's state folder: one SQLite database, each student's files, and copies of the rosters."""
