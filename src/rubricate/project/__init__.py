"""Each thing that a person can do, once. The app and the commands call it.

It is internal, and may change in any release. A module is named for what it acts on: `sessions`,
`runs`, `verdicts`, `notes`, `criteria`, `findings`, `scorecards`, `calibration`, `files` and so on.
"""
