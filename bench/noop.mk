# Builds noop.so in the current directory, with the server's own flags.
MODULES = noop
override with_llvm = no
PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)
