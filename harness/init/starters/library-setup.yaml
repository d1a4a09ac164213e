{{#uses_maven}}
setup: |
  set -e
  mkdir -p "$LEAKLOOP_OUT/lib" "$LEAKLOOP_OUT/classes"
  {{maven}} --batch-mode --quiet package -DskipTests \
    dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory="$LEAKLOOP_OUT/lib"
  find . -path '*/target/classes' -prune -exec cp -R {} "$LEAKLOOP_OUT" ';'
{{/uses_maven}}
{{#uses_gradle}}
setup: |
  mkdir -p "$LEAKLOOP_OUT/lib"
  cat >"$LEAKLOOP_OUT/copy.gradle" <<'GRADLE'
  def out = System.getenv('LEAKLOOP_OUT')
  allprojects { plugins.withId('java') {
    tasks.register('copyJar', Copy) { from tasks.jar; into "$out/jars" }
    tasks.register('copyLib', Copy) { from configurations.runtimeClasspath; into "$out/lib" }
  } }
  GRADLE
  {{gradle}} --no-daemon --quiet --init-script "$LEAKLOOP_OUT/copy.gradle" copyJar copyLib
{{/uses_gradle}}
