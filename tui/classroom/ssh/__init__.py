"""The SSH server. It holds the keys and the connections, and only moves bytes."""
