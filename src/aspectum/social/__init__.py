"""Networks of reviewers: their communities, and who will buy."""
