#pragma once

// A route names a holder in every dump. It starts at the last field on the holder's path that is
// static or that a person declared outside the JDK, since the way to that field varies from dump to
// dump and says little. It goes on over the JDK's fields, with the insides of collections and the
// links of a chain folded.

#include <string_view>
#include <tuple>
#include <vector>

#include "analyzers/objects/layouts.h"

namespace leakloop::objects {

using RouteName = int64_t;  // Short enough for a number of JSON.

RouteName route_named(std::string_view text, RouteName before = 0);

// The paths of a heap, with their loops cut out, as a tree. A place is a node of that tree.
class Places {
 public:
  using Id = uint32_t;

  // What following a link leads to.
  struct Move {
    Id to = 0;
    bool closes_loop = false;  // The path has been there before.
  };

  // The place at which the paths from one kind of root start.
  Id start_named(std::string_view name);

  Move follow(Id from, const pins::Link& link, bool starts_route);

  RouteName route_at(Id place) const { return places_[place].route; }

  // Whether what lies there is the JVM's own account of its classes.
  bool is_of_the_jvm(Id place) const { return places_[place].is_of_the_jvm; }

 private:
  struct Place {
    RouteName route = 0;
    const pins::Link* link = nullptr;  // Null at a start.
    Id before = 0;
    bool is_of_the_jvm = false;
  };

  Move find_move(Id from, const pins::Link& link, bool starts_route);

  std::vector<Place> places_;
  boost::unordered_flat_map<RouteName, Id> starts_;
  boost::unordered_flat_map<std::tuple<Id, const pins::Link*, bool>, Move> moves_;
};

}  // namespace leakloop::objects
