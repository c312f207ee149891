"""Studies of systems, in which every two conditions meet on every claim."""
