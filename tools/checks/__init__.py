"""The checks behind tools/check. `main` lists them."""
