"""Reads other tools' files as answers and verdicts, for `import` and `score`.

`formats.Reading` tells a file's format. Each format is one module that meets `contract.Importer`.
Nothing here touches the database: `runs.importing` stores what is read.
"""
