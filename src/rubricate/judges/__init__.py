"""Making a judge better: its instructions, learned rules and threshold, tried on people's labels.

Half of the tests are held out. Nothing here learns from their labels, and they alone show a gain.
"""
