#!/bin/sh
# Runs a command whose writes fail once a file is one block long, as they do on a full disk.
# The signal is ignored, because it would end the process instead.
trap '' XFSZ
ulimit -f 1
exec "$@"
