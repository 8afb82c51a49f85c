"""The core of the server's process, which SSH and the web share: logins, sessions and broadcasts."""
