"""Everything about one URL and one request."""
