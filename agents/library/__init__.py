"""The results library: approved replies, ranked by what people chose. See docs/reports.md."""
