"""What the columns say of people, claims, texts, scales and covariates."""
