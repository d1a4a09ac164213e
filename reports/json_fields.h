#pragma once

// The key of each stored field, once for both writing and reading. These keys are public: add
// to them, but never rename or remove one.

#include <concepts>
#include <type_traits>

#include "analyzers/model/lives.h"
#include "analyzers/model/result.h"
#include "reports/note_wording.h"
#include "reports/remedies.h"

namespace leakloop::reports {

template <class T, class Model>
concept Is = std::same_as<std::remove_const_t<T>, Model>;

// A sentence is worded when it is written, and is read back into `stored`.
template <class Owner>
void sentence_field(const char* key, Owner& owner, auto& stored, auto word, auto&& field) {
  if constexpr (std::is_const_v<Owner>) {
    field(key, word(owner));
  } else {
    field(key, stored);
  }
}

void fields(Is<RecordCounts> auto& counts, auto&& field) {
  field("classes", counts.classes);
  field("instances", counts.instances);
  field("object_arrays", counts.object_arrays);
  field("primitive_arrays", counts.primitive_arrays);
  field("roots", counts.roots);
}

void fields(Is<PathStep> auto& step, auto&& field) {
  field("via", step.via);
  field("to", step.to);
  field("repeats", step.repeats);
  field("alias", step.alias);
}

void fields(Is<Site> auto& site, auto&& field) {
  field("method", site.method);
  field("file", site.file);
  field("line", site.line);
  field("role", site.role);
  field("verb", site.verb);
  field("path", site.path);
  field("text", site.text);
  field("seen", site.is_seen);
}

void fields(Is<Limit> auto& limit, auto&& field) {
  field("kind", limit.kind);
  field("entries", limit.entries);
  field("seconds", limit.seconds);
  field("size", limit.size);
  field("method", limit.method);
  field("may_have_fixed_keys", limit.may_have_fixed_keys);
  field("may_be_flushed", limit.may_be_flushed);
}

void fields(Is<PinFacts::AtDump> auto& dump, auto&& field) {
  field("iteration", dump.iteration);
  field("held", dump.held);
  field("from_before", dump.from_before);
  field("closed", dump.closed);
  field("kept", dump.kept);
  field("released", dump.released);
  field("oldest_seconds", dump.oldest_seconds);
  field("follows_pause", dump.follows_pause);
  field("outdated", dump.outdated);
  field("old_of_type", dump.old_of_type);
}

void fields(Is<PinFacts::Generations> auto& generations, auto&& field) {
  field("count", generations.count);
  field("oldest", generations.oldest);
  field("newest", generations.newest);
  field("longest_gap", generations.longest_gap);
  field("lag", generations.lag);
  field("in_newer_half", generations.in_newer_half);
  field("oldest_seconds", generations.oldest_seconds);
  field("looped_seconds", generations.looped_seconds);
}

template <class T>
  requires Is<T, Cost<int64_t>> || Is<T, Cost<double>>
void fields(T& cost, auto&& field) {
  field("heap_bytes", cost.heap_bytes);
  field("direct_bytes", cost.direct_bytes);
  field("threads", cost.threads);
  field("descriptors", cost.descriptors);
}

void fields(Is<Frame> auto& frame, auto&& field) {
  field("method", frame.method);
  field("file", frame.file);
  field("line", frame.line);
}

void fields(Is<OutOfMemory> auto& error, auto&& field) {
  field("kind", error.kind);
  field("thread", error.thread);
  field("stack", error.stack);
  field("used_bytes", error.used_bytes);
  field("max_heap", error.max_heap);
  field("too_small_for_caches", error.is_too_small_for_caches);
}

void fields(Is<Pile::Bulk> auto& bulk, auto&& field) {
  field("bytes", bulk.bytes);
  field("share", bulk.share);
  field("holders", bulk.holders);
}

void fields(Is<Pile> auto& pile, auto&& field) {
  field("route", pile.route);
  field("unit", pile.unit);
  field("count", pile.count);
  field("cost", pile.cost);
  field("bulk", pile.bulk);
  field("per_iteration", pile.per_iteration);
  field("cost_per_iteration", pile.cost_per_iteration);
  field("fills_heap_at", pile.fills_heap_at);
}

void fields(Is<Tally> auto& tally, auto&& field) {
  field("route", tally.route);
  field("entries", tally.entries);
  field("holders", tally.holders);
  field("largest", tally.largest);
  field("containers", tally.containers);
}

void fields(Is<ObjectFindings> auto& objects, auto&& field) {
  field("live_bytes", objects.live_bytes);
  field("shadows", objects.shadows);
  field("pins", objects.pins);
  field("tallies", objects.tallies);
}

void fields(Is<PinFacts::Gain> auto& gain, auto&& field) {
  field("entries", gain.entries);
  field("iterations", gain.iterations);
}

void fields(Is<PinFacts::Gains> auto& gains, auto&& field) {
  field("newer", gains.newer);
  field("older", gains.older);
  field("earlier", gains.earlier);
  field("even", gains.is_even);
  field("most_before_release", gains.most_before_release);
  field("cost_per_iteration", gains.cost_per_iteration);
  field("bytes_of_all_pins", gains.bytes_of_all_pins);
  field("loop_builds", gains.loop_builds);
}

void fields(Is<PinFacts> auto& facts, auto&& field) {
  field("dumps", facts.dumps);
  field("generations", facts.generations);
  field("gains", facts.gains);
  field("first_iteration", facts.first_iteration);
  field("warmup_end", facts.warmup_end);
  field("seconds_per_iteration", facts.seconds_per_iteration);
  field("freed_after", facts.freed_after);
  field("oldest_went_after", facts.oldest_went_after);
  field("limit", facts.limit);
  field("room", facts.room);
  field("short_of", facts.shortage);
  field("ran_out_of_memory", facts.ran_out_of_memory);
}

void fields(Is<SuiteGrowth> auto& growth, auto&& field) {
  field("tests", growth.tests);
  field("possible_tests", growth.possible_tests);
  field("steps", growth.steps);
  field("step_bytes", growth.step_bytes);
  field("finished_tests", growth.finished_tests);
  field("in_cache", growth.is_in_cache);
}

void fields(Is<TestSample> auto& sample, auto&& field) {
  field("iteration", sample.iteration);
  field("tests", sample.tests);
  field("heap_bytes", sample.heap_bytes);
  field("added_bytes", sample.added_bytes);
}

void fields(Is<Pin> auto& pin, auto&& field) {
  field("cause", pin.cause);
  field("suspect", pin.suspect);
  field("jar", pin.jar);
  field("loaders", pin.loaders);
  field("growth", pin.growth);
  field("fingerprint", pin.fingerprint);
  field("known", pin.known);
  sentence_field("advice", pin, pin.advice, advice_of, field);
  field("root", pin.root);
  field("path", pin.path);
  field("state", pin.state);
  field("generations", pin.generations);
  field("culprit", pin.culprit);
  sentence_field("headline", pin, pin.headline, headline_of, field);
  field("finding", pin.finding);
  field("carried", pin.carried);
  field("sites", pin.sites);
  field("stack", pin.stack);
  sentence_field("sites_missing", pin, pin.sites_missing, lack_of_sites, field);
  field("loader_type", pin.loader_type);
  field("v1_suspects", pin.v1_suspects);
  field("limit", pin.limit);
  field("pile", pin.pile);
  field("suite", pin.suite);
  field("ruling", pin.ruling);
  field("facts", pin.facts);
}

void fields(Is<HeldLoader> auto& loader, auto&& field) {
  field("index", loader.index);
  field("closed", loader.closed);
  field("generation", loader.generation);
  field("born", loader.born);
  field("life", loader.life);
}

void fields(Is<Holding> auto& holding, auto&& field) {
  field("pin", holding.pin);
  field("route", holding.route);
  field("loaders", holding.loaders);
}

void fields(Is<Note> auto& note, auto&& field) {
  field("kind", note.kind);
  sentence_field("text", note, note.text, text_of, field);
  field("target", note.target);
  field("pins", note.pins);
}

void fields(Is<DuplicateClass> auto& duplicate, auto&& field) {
  field("name", duplicate.name);
  field("loaders", duplicate.loaders);
}

void fields(Is<Family> auto& family, auto&& field) {
  field("type", family.type);
  field("name", family.name);
  field("strong", family.strong);
  field("soft", family.soft);
  field("finalizing", family.finalizing);
  field("unexplained", family.unexplained);
  field("in_gradle", family.in_gradle);
  field("old", family.old_loaders);
  field("stale", family.stale);
  field("freed_loaders", family.freed_loaders);
  field("freed_classes", family.freed_classes);
  field("freed_bytes", family.freed_bytes);
  field("holdings", family.holdings);
  field("pathless", family.pathless);
  field("softly_held", family.softly_held);
  field("soft_holders", family.soft_holders);
  field("duplicates", family.duplicates);
}

void fields(Is<DumpFindings> auto& dump, auto&& field) {
  field("iteration", dump.iteration);
  field("target", dump.target);
  field("pid", dump.pid);
  field("seconds", dump.seconds);
  field("paused_seconds", dump.paused_seconds);
  field("cost_seconds", dump.cost_seconds);
  field("post_mortem", dump.post_mortem);
  field("families", dump.families);
  field("objects", dump.objects);
}

void fields(Is<Life> auto& life, auto&& field) {
  field("id", life.id);
  field("address", life.address);
  field("type", life.type);
  field("generation", life.generation);
  field("born", life.born);
  field("classes", life.classes);
}

void fields(Is<Turnover> auto& turnover, auto&& field) {
  field("iteration", turnover.iteration);
  field("target", turnover.target);
  field("pid", turnover.pid);
  field("seconds", turnover.seconds);
  field("in_pause", turnover.in_pause);
  field("born", turnover.born);
  field("gone", turnover.gone);
}

void fields(Is<Leak> auto& leak, auto&& field) {
  field("target", leak.target);
  field("type", leak.type);
  field("family", leak.family);
  field("loaders", leak.loaders);
  field("in_use", leak.in_use);
  field("stale", leak.stale);
  field("per_iteration", leak.per_iteration);
  field("freed_loaders", leak.freed_loaders);
  field("freed_classes", leak.freed_classes);
  field("retained_bytes", leak.retained_bytes);
  field("metaspace_bytes", leak.metaspace_bytes);
  field("pins", leak.pins);
  field("duplicates", leak.duplicates);
}

void fields(Is<LoaderCount> auto& count, auto&& field) {
  field("loaders", count.loaders);
  field("classes", count.classes);
  field("bytes", count.bytes);
}

void fields(Is<Sample> auto& sample, auto&& field) {
  field("iteration", sample.iteration);
  field("target", sample.target);
  field("pid", sample.pid);
  field("seconds", sample.seconds);
  field("command_seconds", sample.command_seconds);
  field("failed", sample.failed);
  field("served", sample.served);
  field("up_to_date", sample.up_to_date);
  for (const SampleMeasure& measure : kSampleMeasures) field(measure.key, sample.*measure.value);
  field("collections", sample.collections);
  field("families", sample.families);
}

void fields(Is<DumpRecord> auto& dump, auto&& field) {
  field("iteration", dump.iteration);
  field("file", dump.file);
}

void fields(Is<ForecastBasis> auto& basis, auto&& field) {
  field("container", basis.is_of_container);
  field("committed", basis.is_of_committed);
  field("bytes", basis.bytes);
  field("per_iteration", basis.per_iteration);
  field("limit", basis.limit);
}

void fields(Is<FailureRecord> auto& failure, auto&& field) {
  field("text", failure.text);
  field("out_of_metaspace", failure.out_of_metaspace);
}

void fields(Is<TargetResult> auto& target, auto&& field) {
  field("name", target.name);
  field("pid", target.process.pid);
  field("process_started", target.process.started);
  field("main_class", target.main_class);
  field("java_version", target.java_version);
  field("collector", target.collector);
  field("unload_source", target.unload_source);
  field("max_metaspace", target.caps.metaspace);
  field("quits_at_share", target.caps.expires_at);
  field("max_heap", target.caps.heap);
  field("container_limit", target.caps.container);
  field("first_iteration", target.first_iteration);
  field("cut_short", target.cut_short);
  field("short_of", target.shortage);
  field("failure", target.failure);
  field("obstacle", target.obstacle);
  field("verdict", target.verdict);
  field("loaders_per_iteration", target.loaders_per_iteration);
  field("metaspace_per_iteration", target.metaspace_per_iteration);
  field("heap_per_iteration", target.heap_per_iteration);
  field("forecast_iteration", target.forecast);
  field("forecast_basis", target.forecast_basis);
  field("generations", target.generations);
  field("dumps", target.dumps);
  field("test_samples", target.test_samples);
}

void fields(Is<RunResult> auto& run, auto&& field) {
  field("verdict", run.verdict);
  field("reason", run.reason);
  field("name", run.name);
  field("id", run.id);
  field("matrix", run.matrix);
  field("expect", run.expect);
  field("command", run.command);
  field("started_at", run.started_at);
  field("seconds", run.seconds);
  field("iterations", run.iterations);
  field("warmup", run.warmup);
  field("test_classes", run.test_classes);
  field("log_tail", run.log_tail);
  field("failed_command", run.failed_command);
  field("in_batch", run.is_in_batch);
  field("copied_from", run.copied_from);
  field("notes", run.notes);
  field("targets", run.targets);
  field("leaks", run.leaks);
}

void fields(Is<Cell> auto& cell, auto&& field) {
  field("folder", cell.folder);
  fields(cell.run, field);
}

}  // namespace leakloop::reports
