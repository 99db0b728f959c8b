"""The parts of delimited text: its records and cells, and `layout`, the one detector.

Two policies use them. `io.text_detected` finds out how the file was saved. `io.text_like_r` does as it is
told, as R does, and refuses what the detector shows to be a misreading.
"""
