"""Statistics, pair designs and report documents. Needs no Django."""
