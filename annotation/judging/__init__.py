"""What annotators do: enrol, consent, and judge pairs."""
