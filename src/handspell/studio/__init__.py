"""The studio: one page, and the HTTP and WebSocket API behind it. docs/studio-api.md is the reference."""
