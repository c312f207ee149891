"""What the report of an experiment or a rating study is built from."""
