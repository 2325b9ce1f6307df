"""`check` and `fix`: which files, the workers, the cache, the baseline and suppressions."""
