"""`python -m classlab`."""

from classlab.cli import main

raise SystemExit(main())
