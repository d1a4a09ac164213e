name: leakloop
description: Runs a leakloop scenario or a test suite, and keeps the report but not the heap dumps
inputs:
  scenario:
    description: A scenario file, or a folder of them
    default: ""
  test:
    description: In place of a scenario, the command that runs a test suite, such as mvn test
    default: ""
  only:
    description: One cell of the scenario's matrix, as KEY=VALUE or as its number
    default: ""
  artifact:
    description: >-
      The name of the artifact that holds the report. By default it is leakloop-report, and in a
      matrix that with the job's index, as in leakloop-report-0
    default: ""
  program:
    description: A leakloop that is ready to run. By default one is built, and cached for later jobs
    default: ""
outputs:
  verdict:
    description: pass, leak, inconclusive, failed or interrupted
    value: ${{ steps.run.outputs.verdict }}
runs:
  using: composite
  steps:
    - name: Name the program and the report
      id: names
      shell: bash
      env:
        PROGRAM: ${{ inputs.program }}
        ARTIFACT: ${{ inputs.artifact }}
        JOBS: ${{ strategy.job-total }}
        JOB: ${{ strategy.job-index }}
      run: |
        suffix=
        if [ "${JOBS:-1}" -gt 1 ]; then suffix="-$JOB"; fi
        # A program is reused only if it was built from the same sources on the same system.
        digest=$(cd "$GITHUB_ACTION_PATH" &&
          find CMakeLists.txt cmake support analyzers reports harness /etc/os-release -xtype f -print0 |
          sort -z | xargs -0 sha256sum | sha256sum)
        {
          echo "program=${PROGRAM:-$RUNNER_TEMP/leakloop-program/bin/leakloop}"
          echo "artifact=${ARTIFACT:-leakloop-report$suffix}"
          echo "key=leakloop-$(uname -m)-${digest%% *}"
        } >>"$GITHUB_OUTPUT"
    - name: Restore the program
      id: cache
      if: inputs.program == ''
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/leakloop-program
        key: ${{ steps.names.outputs.key }}
    - name: Build the program
      id: build
      if: inputs.program == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/dev" install "$RUNNER_TEMP/leakloop-program"'
    # It is saved at once, since a job that finds a leak fails and would save nothing at its end.
    - name: Save the program
      if: steps.build.outcome == 'success'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/leakloop-program
        key: ${{ steps.names.outputs.key }}
    - name: Run the scenario or the tests
      id: run
      shell: bash
      env:
        LEAKLOOP: ${{ steps.names.outputs.program }}
        SCENARIO: ${{ inputs.scenario }}
        TEST: ${{ inputs.test }}
        ONLY: ${{ inputs.only }}
        OUT: ${{ runner.temp }}/${{ steps.names.outputs.artifact }}
      run: |
        status=0
        if [ -n "$TEST" ]; then
          mapfile -t words < <(xargs printf '%s\n' <<<"$TEST")
          "$LEAKLOOP" test --out "$OUT" -- "${words[@]}" || status=$?
        else
          "$LEAKLOOP" run "$SCENARIO" --out "$OUT" ${ONLY:+--only "$ONLY"} || status=$?
        fi
        if [ -f "$OUT/result.json" ]; then
          "$LEAKLOOP" report "$OUT" --annotations
          cat "$OUT/summary.md" >>"$GITHUB_STEP_SUMMARY"
          sed -n 's/^  "verdict": "\(.*\)",$/verdict=\1/p' "$OUT/result.json" >>"$GITHUB_OUTPUT"
        fi
        exit "$status"
    # Only these files: dumps hold secrets, and so may the daemons' own folders.
    - name: Keep the report
      if: always()
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.names.outputs.artifact }}
        path: |
          ${{ runner.temp }}/${{ steps.names.outputs.artifact }}/**/report.html
          ${{ runner.temp }}/${{ steps.names.outputs.artifact }}/**/result.json
          ${{ runner.temp }}/${{ steps.names.outputs.artifact }}/**/junit.xml
          ${{ runner.temp }}/${{ steps.names.outputs.artifact }}/**/summary.md
          ${{ runner.temp }}/${{ steps.names.outputs.artifact }}/**/findings.sarif
          ${{ runner.temp }}/${{ steps.names.outputs.artifact }}/**/samples.*
          ${{ runner.temp }}/${{ steps.names.outputs.artifact }}/**/scenario.yaml
          ${{ runner.temp }}/${{ steps.names.outputs.artifact }}/**/logs/
