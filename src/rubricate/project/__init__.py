"""Each thing that a person can do, once. The app and the commands call `Project` and `Session`.

Both are internal, and may change in any release. Their errors name no keys.
"""
