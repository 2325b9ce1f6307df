"""The abstract interpreter: it walks libcst nodes once, under path conditions, and leaves a trace of events."""
