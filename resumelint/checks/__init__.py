"""One file for each rule: the question that it asks of a `Run`. Files that start with `_` are shared."""
