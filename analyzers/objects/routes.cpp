#include "analyzers/objects/routes.h"

#include <boost/crc.hpp>

#include "support/text.h"

namespace leakloop::objects {

// Names are stored with a run, so they must not depend on the build of leakloop.
RouteName route_named(std::string_view text, RouteName before) {
  constexpr int kBits = 48;
  boost::crc_optimal<kBits, 0x42F0E1EBA9EB> crc(static_cast<uint64_t>(before) + 1);
  crc.process_bytes(text.data(), text.size());
  return static_cast<RouteName>(crc.checksum());
}

Places::Id Places::start_named(std::string_view name) {
  const auto [start, is_new] = starts_.try_emplace(route_named(name), places_.size());
  if (is_new) places_.push_back({.route = start->first, .before = start->second});
  return start->second;
}

Places::Move Places::follow(Id from, const pins::Link& link, bool starts_route) {
  const auto [move, is_new] = moves_.try_emplace({from, &link, starts_route});
  if (is_new) move->second = find_move(from, link, starts_route);
  return move->second;
}

// As on a trail, a field of the JDK closes no loop over one that says more.
Places::Move Places::find_move(Id from, const pins::Link& link, bool starts_route) {
  constexpr int kLongestLoop = 64;
  const auto is_telling = [](const pins::Link& each) {
    return each.rank >= pins::Link::Rank::kGenerated;
  };
  Id place = from;
  for (int left = kLongestLoop; left > 0 && places_[place].link != nullptr; --left) {
    if (places_[place].link == &link) return {place, true};
    if (is_telling(*places_[place].link) && !is_telling(link)) break;
    if (is_of_inner_container(link, *places_[place].link)) break;
    place = places_[place].before;
  }
  places_.push_back({.route = route_named(link.name, starts_route ? 0 : places_[from].route),
                     .link = &link,
                     .before = from,
                     .is_of_the_jvm = link.name == "java.lang.ClassLoader.classes" ||
                                      contains(link.name, ".<") ||
                                      (!starts_route && places_[from].is_of_the_jvm)});
  return {static_cast<Id>(places_.size() - 1)};
}

}  // namespace leakloop::objects
