"""What annotators do: enrol, consent, judge pairs and withdraw. `views` has their pages."""
