"""Who may see and do what in which topic. `cnstudy.roles` says what each role permits."""
