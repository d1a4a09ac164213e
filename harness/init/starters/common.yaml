
# More keys, for the section "assert":
#   loaders: {mode: strict}           # allow no old loader to stay, be it one
#   metaspace: {per_iteration: 256KiB}
#   threads: {per_iteration: 0}       # likewise heap and descriptors
#   known: known-leaks.yaml           # written by `leakloop report RUN --accept`
