"""`python -m platform`, the checkout's spelling of `classlab`."""

from classlab.cli import main

raise SystemExit(main())
