#!/usr/bin/env python
from cnstudy.cli import main

if __name__ == "__main__":
    main()
