// The code is cut into blocks at the targets of its jumps. Of the blocks that something has arrived
// at, the first runs next, and each runs only once. So a block has seen all its forward jumps when
// it runs, and merges their values into choices. What comes later, over the jump that closes a
// loop, is added to the loop terms with which the block started.

#include "analyzers/classes/interpreter.h"

#include <algorithm>
#include <map>
#include <set>

#include "analyzers/classes/frame.h"

namespace leakloop::classes {
namespace {

class Interpreter {
 public:
  Interpreter(WalkBuilder& builder, const Position& start)
      : builder_(builder), start_(start), operations_(operations_of(start.place.method->code)) {
    builder_.spend(operations_.size() + start.place.method->handlers.size());
    find_blocks();
  }

  std::vector<Alternative> run(std::span<const Term* const> arguments) {
    const Method& method = *start_.place.method;
    std::vector<size_t> widths = signature_of(method.type).parameters;
    if (!method.modifiers.is_static()) widths.insert(widths.begin(), 1);
    Frame frame(builder_, start_);
    for (size_t index = 0, local = 0; index < std::min(widths.size(), arguments.size()); ++index) {
      frame.set_local(local, arguments[index]);
      local += widths[index];
    }
    arrive(0, frame);
    while (!waiting_.empty()) run_block(waiting_.extract(waiting_.begin()).value());
    return std::move(returns_);
  }

 private:
  struct Block {
    std::vector<Frame> arrivals;
    std::vector<Term*> loop_locals;
    bool has_run = false;
  };

  struct Loop {
    uint32_t last = 0;  // The offset of the last jump back to its start.
    int number = 0;
  };

  void find_blocks() {
    blocks_[0];
    for (const Operation& operation : operations_) {
      builder_.spend(operation.targets.size());
      if (operation.opcode >= op::kFirstReturn && operation.opcode <= op::kReturnNothing)
        returning_.insert(operation.offset);
      for (const uint32_t target : operation.targets) {
        blocks_[target];
        if (target <= operation.offset) loops_[target].last = operation.offset;
      }
      if (!operation.targets.empty() && &operation != &operations_.back())
        blocks_[std::next(&operation)->offset];
    }
    for (auto& [first, loop] : loops_) loop.number = builder_.new_loop(loop_at(first));
    for (const Handler& handler : start_.place.method->handlers) {
      for (const uint32_t offset : {handler.begin, handler.end, handler.target}) blocks_[offset];
    }
  }

  // The number of the innermost loop around an instruction.
  int loop_at(uint32_t offset) {
    builder_.spend(loops_.size());
    int innermost = start_.loop;
    for (const auto& [first, loop] : loops_) {
      if (first <= offset && offset <= loop.last && loop.number != 0) innermost = loop.number;
    }
    return innermost;
  }

  // A loop with a `return` in it may never come to its end.
  bool ends_loop(uint32_t from, uint32_t to) const {
    return std::ranges::any_of(loops_, [&](const auto& each) {
      const auto& [first, loop] = each;
      const auto exit = returning_.lower_bound(first);
      return first <= from && from <= loop.last && to > loop.last &&
             (exit == returning_.end() || *exit > loop.last);
    });
  }

  void arrive(uint32_t offset, const Frame& frame) {
    builder_.spend(1 + (frame.locals.size() + frame.stack.size()) / 4);
    Block& block = blocks_[offset];
    if (!block.has_run) {
      block.arrivals.push_back(frame);
      waiting_.insert(offset);
    }
    for (size_t index = 0; index < std::min(block.loop_locals.size(), frame.locals.size());
         ++index) {
      Term* loop = block.loop_locals[index];
      const Term* value = frame.locals[index];
      if (loop != nullptr && value != nullptr && !stands_for(value, loop))
        loop->operands.push_back(value);
    }
  }

  // A local that a loop leaves alone comes back as itself, though perhaps by way of an inner loop.
  static bool stands_for(const Term* value, const Term* loop) {
    while (value != loop && value->kind == Term::Kind::kLoop && value->operands.size() == 1)
      value = value->operands.front();
    return value == loop;
  }

  std::vector<const Term*> merge(const std::vector<Frame>& arrivals,
                                 std::vector<const Term*> Frame::* part) {
    size_t count = 0;
    for (const Frame& each : arrivals) count = std::max(count, (each.*part).size());
    builder_.spend(count * arrivals.size() / 4);
    std::vector<const Term*> merged(count);
    for (size_t index = 0; index < count; ++index) {
      const auto value_in = [&](const Frame& each) {
        return index < (each.*part).size() ? (each.*part)[index] : nullptr;
      };
      merged[index] = value_in(arrivals.front());
      if (std::ranges::all_of(arrivals,
                              [&](auto& each) { return value_in(each) == merged[index]; }))
        continue;
      std::vector<Alternative> alternatives;
      alternatives.reserve(arrivals.size());
      for (const Frame& each : arrivals) alternatives.push_back({value_in(each), each.at.guards});
      merged[index] = builder_.choose(alternatives, start_);
    }
    return merged;
  }

  // The locals that are written between two offsets.
  std::set<size_t> written_in(uint32_t first, uint32_t last) {
    builder_.spend(operations_.size() / 8);
    std::set<size_t> written;
    for (const Operation& each : operations_) {
      const bool writes = each.opcode == op::kIncrement ||
                          (each.opcode >= op::kFirstStore && each.opcode <= op::kLastStore);
      if (writes && each.offset >= first && each.offset <= last)
        written.insert(static_cast<size_t>(each.operand));
    }
    return written;
  }

  // Some compilers enter a loop at its end, so its head is whichever of its blocks runs first.
  void open_loops(uint32_t offset, Block& block, Frame& frame) {
    for (const auto& [first, loop] : loops_) {
      if (offset < first || offset > loop.last || !opened_loops_.insert(first).second) continue;
      block.loop_locals.resize(frame.locals.size());
      for (const size_t index : written_in(first, loop.last)) {
        if (index >= frame.locals.size() || frame.locals[index] == nullptr ||
            block.loop_locals[index] != nullptr) {
          continue;
        }
        frame.locals[index] = block.loop_locals[index] =
            builder_.make({Term::Kind::kLoop, {}, {frame.locals[index]}}, frame.at);
      }
    }
  }

  Frame enter_block(uint32_t offset) {
    Block& block = blocks_[offset];
    block.has_run = true;
    const std::vector<Frame> arrivals = std::move(block.arrivals);
    Frame frame = arrivals.front();
    if (arrivals.size() > 1) {
      frame.locals = merge(arrivals, &Frame::locals);
      frame.stack = merge(arrivals, &Frame::stack);
      for (const Frame& each : std::span(arrivals).subspan(1))
        frame.at.guards = builder_.bounded(either(std::move(frame.at.guards), each.at.guards));
    }
    frame.at.loop = loop_at(offset);
    open_loops(offset, block, frame);
    return frame;
  }

  // A handler sees the locals as they are at either end of each block that it covers.
  void reach_handlers(uint32_t offset, const Frame& frame) {
    builder_.spend(start_.place.method->handlers.size() / 4);
    for (const Handler& handler : start_.place.method->handlers) {
      if (offset < handler.begin || offset >= handler.end) continue;
      const auto [caught, is_first] = catches_.try_emplace(handler.target, frame);
      Frame& catching = caught->second;
      if (is_first) {
        catching.stack = {builder_.make({}, frame.at)};
        catching.at.guards = narrowed(frame, {{builder_.add_test({})}});
      } else if (catching.locals == frame.locals) {
        continue;
      }
      catching.locals = frame.locals;
      arrive(handler.target, catching);
    }
  }

  void run_block(uint32_t offset) {
    Frame frame = enter_block(offset);
    reach_handlers(offset, frame);
    auto next = std::ranges::lower_bound(operations_, offset, {}, &Operation::offset);
    if (next == operations_.end() || next->offset != offset)
      throw hprof::Damage(offset, "the code jumps to no instruction");
    while (true) {
      const Operation& operation = *next++;
      const uint32_t following = next == operations_.end() ? UINT32_MAX : next->offset;
      if (leave(operation, following, frame)) break;
      frame.execute(operation);
      if (following == UINT32_MAX) throw hprof::Damage(offset, "the code has no end");
      if (!blocks_.contains(following)) continue;
      arrive(following, frame);
      break;
    }
    reach_handlers(offset, frame);
  }

  Guards narrowed(const Frame& frame, const Guards& more) {
    return builder_.bounded(both(frame.at.guards, more));
  }

  void jump(const Operation& from, uint32_t target, Frame frame, const Guards& when) {
    if (ends_loop(from.offset, target) && when.size() == 1 && when.front().size() == 1)
      builder_.mark_as_ending_loop(when.front().front());
    frame.at.guards = narrowed(frame, when);
    if (!frame.at.guards.empty()) arrive(target, frame);
  }

  // When a conditional jump is taken, and when it is not.
  std::pair<Guards, Guards> test(uint8_t opcode, Frame& frame) {
    Condition condition;
    if (opcode >= op::kIfNull) {
      condition = {frame.pop(), builder_.make({Term::Kind::kNull}, frame.at),
                   static_cast<Relation>(opcode - op::kIfNull)};
    } else if (opcode >= op::kFirstIfIntegers) {
      const Term* right = frame.pop();
      condition = {frame.pop(), right, static_cast<Relation>((opcode - op::kFirstIfIntegers) % 6)};
    } else {
      condition = {frame.pop(), builder_.number(0, frame.at),
                   static_cast<Relation>(opcode - op::kFirstIfZero)};
      const Term& value = *condition.left;
      if (value.kind == Term::Kind::kArithmetic && value.member.name == "<=>") {
        condition = {value.operands[0], value.operands[1], condition.relation};
      } else if (condition.relation <= Relation::kUnequal) {
        const auto [yes, no] = builder_.outcomes_of(&value, frame.at);
        return condition.relation == Relation::kEqual ? std::pair(no, yes) : std::pair(yes, no);
      }
    }
    const ConditionId taken = builder_.add_test(condition);
    return {Guards{Way{taken}}, Guards{Way{opposite_of(taken)}}};
  }

  // A switch is taken as a row of tests, so that they cancel out where its cases meet again.
  void branch_out(const Operation& operation, Frame& frame) {
    frame.pop();
    for (const uint32_t target : std::span(operation.targets).subspan(1)) {
      const ConditionId taken = builder_.add_test({});
      jump(operation, target, frame, {{taken}});
      frame.at.guards = narrowed(frame, {{opposite_of(taken)}});
    }
    arrive(operation.targets.front(), frame);
  }

  // Returns whether the instruction ends its block.
  bool leave(const Operation& operation, uint32_t following, Frame& frame) {
    const uint8_t opcode = operation.opcode;
    if (opcode >= op::kFirstReturn && opcode <= op::kReturnNothing) {
      const size_t words = signature_of(start_.place.method->type).result;
      returns_.push_back({words == 0 ? nullptr : frame.pop(words), frame.at.guards});
    } else if (operation.targets.empty()) {
      return opcode == op::kThrow;
    } else if (opcode == op::kGoto) {
      arrive(operation.targets.front(), frame);
    } else if (opcode == op::kTableSwitch || opcode == op::kLookupSwitch) {
      branch_out(operation, frame);
    } else {
      const auto [taken, not_taken] = test(opcode, frame);
      jump(operation, operation.targets.front(), frame, taken);
      jump(operation, following, frame, not_taken);
    }
    return true;
  }

  WalkBuilder& builder_;
  Position start_;
  std::vector<Operation> operations_;
  std::map<uint32_t, Block> blocks_;
  std::map<uint32_t, Loop> loops_;  // By the offset of their start.
  std::set<uint32_t> opened_loops_;
  std::set<uint32_t> returning_;  // The offsets of the instructions that return.
  std::map<uint32_t, Frame> catches_;
  std::set<uint32_t> waiting_;
  std::vector<Alternative> returns_;
};

}  // namespace

std::vector<Alternative> interpret(WalkBuilder& builder, std::span<const Term* const> arguments,
                                   const Position& start) {
  return Interpreter(builder, start).run(arguments);
}

}  // namespace leakloop::classes
