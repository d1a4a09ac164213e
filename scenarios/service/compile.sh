#!/bin/sh
# Builds the service into the run folder.
set -eu
classes="$LEAKLOOP_OUT/work/classes"
mkdir -p "$classes"
"${JAVA_HOME:+$JAVA_HOME/bin/}javac" -d "$classes" src/com/acme/*.java
