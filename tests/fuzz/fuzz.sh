#!/usr/bin/env bash
# fuzz.sh SECONDS [PARSER]...: fuzzes each parser for that long, as many at once as there are cores.
# An input that fails lands in tests/fuzz/found, where the unit tests replay it.
set -euo pipefail
source=$(cd "$(dirname "$0")/../.." && pwd)
corpus="$source/build/fuzz/corpus"
all=(hprof class-file archive journal evidence hsperfdata attach-replies histograms loader-tables logs
  messages scenario)

ask() { jcmd "$pid" "$@" | tail -n +2; }

# From what the demo's host says of itself, and from the stored run.
make_seeds() {
  mkdir -p "${all[@]/#/$corpus/}"
  (cd "$corpus/hprof" && ../../seed_heaps)
  (cd "$source/scenarios/plugin-host" && LEAKLOOP_OUT="$corpus" ./compile.sh)
  cd "$corpus/work"
  cp host/com/acme/*.class ../class-file
  cp plugin.jar ../archive
  printf '*S Kotlin\n*F\n+ 1 A.kt\nkotlin/A\n*L\n1#1,20:1\n7#1,3:21,2\n*S KotlinDebug\n' >../class-file/source-map
  java -Xlog:class+load,class+unload,class+loader+data=trace:classes.log -cp host com.acme.Host plugin.jar port &
  pid=$!
  trap 'kill "$pid"' EXIT
  until [ -s port ]; do sleep 0.1; done
  for _ in 1 2 3 4; do
    curl -fsS --noproxy '*' "http://127.0.0.1:$(cat port)/reload"
    { date && ask GC.class_histogram | sed -n '1,8p;$p'; } >>../histograms/series
    { date -Is && ask VM.classloader_stats; } >>../loader-tables/series
  done
  jmap -clstats "$pid" | sed -n 1,12p >../loader-tables/jmap
  jstat -gc -t "$pid" 10ms 5 >../histograms/jstat
  for request in VM.classloader_stats GC.heap_info Thread.print 'VM.metaspace basic scale=1'; do
    { echo 0 && ask "$request"; } >"../attach-replies/${request%% *}"
  done
  cp "/tmp/hsperfdata_$(id -un)/$pid" ../hsperfdata/host
  { echo 0 && ask GC.class_histogram | sed -n 1,20p; } >../attach-replies/histogram
  printf 'Lcom/acme/Shop;\topen\tShop.java\t41\n' >../messages/stack
  printf 'begin com.acme.ShopTest' >../messages/turn
  printf '4:memory:/docker/%064d\n0::/kubepods/a\n' 7 >../messages/cgroup
  cp "$source"/scenarios/{plugin-host/leak,ksp/ksp,service/fixed}.yaml ../scenario
  printf -- '- {fingerprint: "v2:5b0ee6616f9d35b7", reason: Later.}\n' >../scenario/known
  tail -n 40 classes.log >../logs/classes
  for run in "$source"/tests/data/format-1/*/; do
    { tr -d ' \n' <"$run/result.json" && echo && head -n 5 "$run/samples.jsonl"; } \
      >"../journal/$(basename "$run")"
  done
  tar -xJOf "$source/tests/data/recorded/tomcat-leak.tar.xz" --wildcards '*.jsonl' |
    awk '/^{"iteration":[0-8],/' >../evidence/tomcat
}

seconds=$1
shift
[ -d "$corpus" ] || (make_seeds)
printf '%s\n' "${@:-${all[@]}}" | xargs -P "$(nproc)" -I {} env LEAKLOOP_PARSER={} \
  "$corpus/../fuzzer" "$corpus/{}" -max_total_time="$seconds" -max_len=16384 -timeout=20 \
  -dict="$source/tests/fuzz/extremes.dict" -verbosity=0 -print_final_stats=1 -print_funcs=0 \
  -artifact_prefix="$source/tests/fuzz/found/{}."
