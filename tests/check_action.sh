#!/bin/sh
# Lints the workflows and action.yml. actionlint reads only workflows, so it gets the example that
# uses the action, and one that holds the action's steps.
set -eu
actionlint=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/.git" "$work/.github/workflows" "$work/tools/leakloop"
cp action.yml "$work/tools/leakloop"
cp docs/examples/github-workflow.yml .github/workflows/*.yml "$work/.github/workflows"
{
  printf 'on:\n  workflow_call:\n    inputs:\n'
  sed -n '/^inputs:/,/^outputs:/s/^  \([a-z]*\):$/      \1: {type: string}/p' action.yml
  printf 'jobs:\n  action:\n    runs-on: ubuntu-latest\n    steps:\n'
  sed '1,/^  steps:/d' action.yml
} >"$work/.github/workflows/steps.yml"
cd "$work"
"$actionlint"
