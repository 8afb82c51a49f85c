"""What every lab is made of: parameters, state, context and views."""
