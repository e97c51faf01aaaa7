"""Confines a stranger's bot, on Linux and without privileges.

`box` has bubblewrap make the namespaces, with the folders of `readable`, and measures what is in them.
`confining` takes a forked process into them, and takes its rights away.
"""
