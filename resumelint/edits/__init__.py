"""The general edits that fixes are made of (`editor`), and applying (`apply`) and writing (`write`) them.

Nothing is imported here, because `editor` needs libcst and a run that is answered from the cache must not pay for it.
"""
