#!/usr/bin/env python3
"""The script to give to spark-submit."""

from statstore.spark import main

if __name__ == "__main__":
    main()
