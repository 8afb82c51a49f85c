"""Fork students' processes from a separate interpreter that holds no secret and no connection."""
