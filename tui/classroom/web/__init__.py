"""The web server. Like the SSH server, it holds the logins, and relays bytes without running any lab."""
