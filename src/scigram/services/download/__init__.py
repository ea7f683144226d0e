"""Image downloads, with per-host rate limits and protection against SSRF."""
