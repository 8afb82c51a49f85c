"""The part of the server's process that SSH and the web share: logins, sessions and presenting."""
