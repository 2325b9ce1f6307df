"""One file for each rule that has a fix: the edits that repair its hazard. Files that start with `_` are shared."""
