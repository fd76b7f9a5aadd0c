"""Leads from a finding to a fix prompt, and from a fix to its proof.

`findings` gathers the misses of graded answers, and `failures` groups them by criterion. `prompts`
writes a finding up. For a proof, `setups` says who answers before and after, `replay` what they are
asked, and `plan` on which turns. `experiment` holds the rules, `verify` makes the runs that they
ask for, and `conclusion` puts the result into words.
"""
