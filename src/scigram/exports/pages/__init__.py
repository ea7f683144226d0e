"""Self-contained HTML pages: what the report and the review page share."""
