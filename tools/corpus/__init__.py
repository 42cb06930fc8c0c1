"""What tools/make-corpus runs. Everything works in the current folder, which is the corpus's .cache."""
