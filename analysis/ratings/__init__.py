"""Single replies rated on scales: their means, and how far raters agree."""
