# The C targets: the libraries, the example and the C tests. The Makefile includes this file.
