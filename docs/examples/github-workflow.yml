# With leakloop checked out at tools/leakloop, as a submodule for instance.
name: Loader leaks
on: pull_request
jobs:
  leaks:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with: {submodules: true}
      - uses: ./tools/leakloop
        id: leakloop
        with:
          scenario: leakloop.yaml
      - if: always()
        env:
          VERDICT: ${{ steps.leakloop.outputs.verdict }}
        run: echo "$VERDICT"
