"""What the user has set up, and the scene that it gives. Nothing here knows a screen."""
