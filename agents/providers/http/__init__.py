"""What the providers that call a server share."""
