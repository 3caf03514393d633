"""Types and plumbing that every stage may use."""
