"""From a finding to a verb to a fix prompt."""
