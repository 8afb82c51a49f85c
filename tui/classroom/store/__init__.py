"""What a class keeps in its state folder: the records in one SQLite file, and each student's files."""
