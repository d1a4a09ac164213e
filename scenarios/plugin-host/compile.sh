#!/bin/sh
# Builds the host and its plugin into the run folder.
set -eu
bin="${JAVA_HOME:+$JAVA_HOME/bin/}"
work="$LEAKLOOP_OUT/work"
mkdir -p "$work/host" "$work/plugin"
"${bin}javac" -d "$work/host" host/com/acme/*.java
"${bin}javac" -d "$work/plugin" -cp "$work/host" plugin/com/acme/greeter/*.java
"${bin}jar" cf "$work/plugin.jar" -C "$work/plugin" .
