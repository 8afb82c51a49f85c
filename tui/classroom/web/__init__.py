"""The way in for browsers. Like the SSH server, it holds the logins and only moves bytes."""
