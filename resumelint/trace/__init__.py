"""What the interpreter hands over: events, values and the conditions under which they apply."""
