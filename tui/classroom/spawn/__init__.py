"""Students' processes, forked from a separate interpreter that holds no key and no connection."""
