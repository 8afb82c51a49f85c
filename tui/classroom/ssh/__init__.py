"""The SSH server. It holds the host key and the connections, and relays bytes without running any lab."""
