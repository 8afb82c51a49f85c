"""Run labs in a worker process, which unlike a thread can be killed inside LAPACK or a user's kernel."""
