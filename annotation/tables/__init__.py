"""Reading and writing CSV, Excel and JSON tables. Nothing here knows the models."""
