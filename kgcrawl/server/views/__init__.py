"""The views of the site. Each turns a request into a template's values."""
