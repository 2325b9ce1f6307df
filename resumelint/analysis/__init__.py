"""Turns source into `Run`s: `walk` follows values and leaves a trace, `facts` reads the trace."""
