"""Claims, texts, pairs and judgments, from a researcher's table into the database."""
