"""What `cnstudy demo` starts with."""
