"""Delimited text, under two policies that share one detector, `layout`.

`detected` finds out how the file was saved. `like_r` does as it is told, as R does, and refuses what the
detector shows to be a misreading.
"""
