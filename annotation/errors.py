class InputError(Exception):
    """A file, form or request that cannot be used. The message tells its user why.

    Commands print it without a traceback and the admin shows it on the form. Whoever raises it
    leaves nothing written.
    """
