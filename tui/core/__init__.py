"""Define what the labs and front ends share: parameters, state, views, the user's policy, and input files."""
