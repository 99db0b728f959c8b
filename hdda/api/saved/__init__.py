"""``save_model`` and ``load_model``, and the layouts that make up format 1.

The names of the parts and of their fields are the stored format. Renaming a class only changes its ``home``;
renaming or adding a field needs a new format, and a migration of the older trees in `files`.
"""
