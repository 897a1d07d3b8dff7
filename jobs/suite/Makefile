# Builds into the current folder: make -f PATH/Makefile [CC=... CXX=... CFLAGS=...] [NAME | check]
here := $(dir $(lastword $(MAKEFILE_LIST)))
programs = pack stack heat names route
CFLAGS ?= -O2

all: $(programs)

pack stack heat names: %: $(here)%.c $(here)suite.h
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $< -lm

route: $(here)route.cc $(here)suite.h
	$(CXX) -std=c++17 $(CFLAGS) $(LDFLAGS) -o $@ $<

# RUN is a prefix such as qemu-aarch64.
check: $(programs:%=check-%)
check-%: %
	$(RUN) ./$* $(here)data/$*.in >$*.out
	cmp $*.out $(here)data/$*.expected

.PHONY: all check
