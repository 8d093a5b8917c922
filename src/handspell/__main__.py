"""`python -m handspell`."""

from handspell.cli import main

main()
