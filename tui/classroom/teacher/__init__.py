"""The code that runs in `eigenlab present`: live questions, the class's samples and the private page."""
