"""Hold what the user has set up, and compute the scene that it gives, independently of any screen."""
