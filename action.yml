name: leakloop
description: Runs a leakloop scenario, and keeps its report but not its heap dumps
inputs:
  scenario:
    description: A scenario file, or a folder of them
    required: true
  only:
    description: One cell of the scenario's matrix, as KEY=VALUE or as its number
    default: ""
  artifact:
    description: The name of the artifact that holds the report
    default: leakloop-report
outputs:
  verdict:
    description: pass, leak, inconclusive, failed or interrupted
    value: ${{ steps.run.outputs.verdict }}
runs:
  using: composite
  steps:
    - name: Build leakloop
      shell: bash
      run: '"$GITHUB_ACTION_PATH/dev" build'
    - name: Run the scenario
      id: run
      shell: bash
      env:
        SCENARIO: ${{ inputs.scenario }}
        ONLY: ${{ inputs.only }}
        OUT: ${{ runner.temp }}/${{ inputs.artifact }}
      run: |
        status=0
        "$GITHUB_ACTION_PATH/build/release/leakloop" run "$SCENARIO" --out "$OUT" \
          ${ONLY:+--only "$ONLY"} || status=$?
        if [ -f "$OUT/result.json" ]; then
          "$GITHUB_ACTION_PATH/build/release/leakloop" report "$OUT" --annotations
          cat "$OUT/summary.md" >>"$GITHUB_STEP_SUMMARY"
          sed -n 's/^  "verdict": "\(.*\)",$/verdict=\1/p' "$OUT/result.json" >>"$GITHUB_OUTPUT"
        fi
        exit "$status"
    # Only these files: dumps hold secrets, and so may the daemons' own folders.
    - name: Keep the report
      if: always()
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: |
          ${{ runner.temp }}/${{ inputs.artifact }}/**/report.html
          ${{ runner.temp }}/${{ inputs.artifact }}/**/result.json
          ${{ runner.temp }}/${{ inputs.artifact }}/**/junit.xml
          ${{ runner.temp }}/${{ inputs.artifact }}/**/summary.md
          ${{ runner.temp }}/${{ inputs.artifact }}/**/findings.sarif
          ${{ runner.temp }}/${{ inputs.artifact }}/**/samples.*
          ${{ runner.temp }}/${{ inputs.artifact }}/**/scenario.yaml
          ${{ runner.temp }}/${{ inputs.artifact }}/**/logs/
