"""The process in which labs run. Unlike a thread, it can be killed inside LAPACK or a user's kernel."""
