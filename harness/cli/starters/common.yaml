
# More keys, for the section "assert":
#   loaders: {mode: strict}           # allow no loader beyond the warm-up's
#   metaspace: {per_iteration: 256KiB}
#   known: known-leaks.yaml           # written by `leakloop report RUN --accept`
