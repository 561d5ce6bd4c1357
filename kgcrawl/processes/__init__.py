"""Worker processes, for work that must be stopped at a deadline: parsing, reasoning and queries."""
