// Class files, source maps, archives and source files.

#include <fmt/format.h>

#include "analyzers/classes/class_file.h"
#include "analyzers/classes/class_path.h"
#include "analyzers/classes/source_map.h"
#include "analyzers/classes/sources.h"
#include "analyzers/hprof/cursor.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

using namespace classes;

// Its code has each instruction whose length varies, before the call on line 9.
constexpr const char* kSource = R"(package com.acme;
class Shop {
  long big = 1L << 40;
  void open(int kind) {
    kind += 1000;
    switch (kind) { case 1: case 2: case 3: big++; }
    switch (kind) { case 1: case 1000: big--; }
    Runnable task = () -> {};
    new Thread(task, "till").start();
  }
}
)";

class ClassFiles : public testing::Test {
 protected:
  ClassFiles() {
    box_.write("Shop.java", kSource);
    EXPECT_EQ(box_.shell("javac -J-XX:TieredStopAtLevel=1 -d classes Shop.java").err, "");
    bytes_ = box_.read("classes/com/acme/Shop.class");
  }

  Sandbox box_;
  std::string bytes_;
};

TEST_F(ClassFiles, TellWhatEachLineCallsAndAreRefusedIfCutAnywhere) {
  const ClassFile file = parse_class_file(bytes_);
  EXPECT_EQ(source_line_of(file, 9).file, "com/acme/Shop.java");
  std::string found;
  for (const Instruction& each : file.methods.at(1).instructions) {
    if (each.line >= 8) found += fmt::format("{} {}.{}; ", each.line, each.owner, each.name);
  }
  EXPECT_EQ(found,
            "8 com/acme/Shop.lambda$open$0; 9 java/lang/Thread.; 9 .till; 9 "
            "java/lang/Thread.<init>; 9 java/lang/Thread.start; ");
  for (size_t size = 0; size < bytes_.size(); ++size)
    EXPECT_THROW(parse_class_file(std::string_view(bytes_).substr(0, size)), hprof::Damage) << size;
}

TEST_F(ClassFiles, AreFoundInFoldersJarsWarsAndNestedJars) {
  box_.shell(
      "mkdir -p 'a b' w/WEB-INF/lib w/BOOT-INF/lib && jar cf 'a b/shop.jar' -C classes . && "
      "cp 'a b/shop.jar' w/WEB-INF/lib && cp 'a b/shop.jar' w/BOOT-INF/lib && cp -r classes "
      "w/WEB-INF && "
      "jar cf all.war -C w . && jar c0f boot.jar -C w . && head -c 300 all.war >cut.jar");
  std::string problem;
  const auto read = [&](const char* url) {
    const std::vector<Location> locations{
        location_of(fmt::format(fmt::runtime(url), (box_ / "").string()))};
    return ClassPath({}).read("com.acme.Shop", locations, problem);
  };
  for (const char* url :
       {"{}classes/", "{}a%20b/shop.jar", "file:{}a%20b/shop.jar!/",
        "file:{}all.war*/WEB-INF/classes/", "war:file:{}all.war*/WEB-INF/lib/shop.jar!/",
        "file:{}boot.jar!/BOOT-INF/lib/shop.jar!/", "nested:{}boot.jar/!BOOT-INF/lib/shop.jar!/",
        "file://{}boot.jar!/WEB-INF/classes!/", "nested:{}boot.jar/!WEB-INF/classes/!/"}) {
    EXPECT_EQ(read(url), bytes_) << url << problem;
  }
  EXPECT_FALSE(read("{}cut.jar"));
  EXPECT_CONTAINS(problem, "cut.jar: it is no zip file");
  EXPECT_FALSE(read("{}gone.jar"));
  EXPECT_CONTAINS(problem, "gone.jar: it is not on this machine");
}

TEST(SourceMaps, LeadToAnInlineFunctionButNotIntoKotlinsLibrary) {
  const ClassFile file{
      .name = "a/Shop",
      .source_file = "Shop.kt",
      .source_map =
          "SMAP\nShop.kt\nKotlin\n*S Kotlin\n*F\n+ 1 Shop.kt\na/Shop\n+ 2 Util.kt\nb/UtilKt\n"
          "+ 3 Maps.kt\nkotlin/collections/MapsKt\n*L\n1#1,20:1\n7#2,3:21\n372#3,7:24\n"
          "*S KotlinDebug\n*F\n+ 1 Shop.kt\na/Shop\n*L\n5#1:21,3\n9#1:24,7\n*E\n"};
  const auto place = [&](int line) {
    const SourceLine source = source_line_of(file, line);
    return fmt::format("{}:{}", source.file, source.line);
  };
  EXPECT_EQ(place(20), "a/Shop.kt:20");
  EXPECT_EQ(place(22), "b/Util.kt:8");
  EXPECT_EQ(place(27), "a/Shop.kt:9");
  EXPECT_EQ(place(99), "a/Shop.kt:99");
}

TEST(SourceFiles, AreThoseOfTheModuleAndVariantThatTheClassCameFrom) {
  const Sandbox box;
  for (const std::string folder : {"cart/src/main", "shop/src/debug", "shop/src/release"})
    box.write(folder + "/java/Main.java", folder);
  for (const std::string folder : {"shop/build/release", "cart/bin", "cart/runs/1/leakloop-host"})
    box.write(folder + "/Main.java", "a copy");
  for (const auto& [origin, folder] :
       {std::pair(box / "cart/target/classes", "cart/src/main"),
        {"/home/a/.m2/repository/acme/cart/1.0/cart-1.0.jar", "cart/src/main"},
        {box / "cart/bin", "cart/src/main"},
        {box / "cart/runs/2/leakloop-host", "cart/src/main"},
        {box / "shop/build/javac/debug/classes", "shop/src/debug"},
        {box / "shop/build/javac/release/classes", "shop/src/release"}}) {
    Site site{.file = "Main.java", .line = 1};
    Sources({{box / ""}}).complete(site, origin);
    EXPECT_EQ(site.text, folder) << origin;
  }
}

TEST(SourceFiles, AreThoseThatWereCopiedToBeCompiled) {
  const Sandbox box;
  box.write("Use.java", "leaky();");
  for (const std::string folder : {"fixed", "runs/1/leakloop-host/driver"})
    box.write(folder + "/Use.java", "fixed();");
  Site site{.file = "Use.java", .line = 1};
  Sources({{box / ""}}).complete(site, box / "runs/1/leakloop-host/driver");
  EXPECT_TRUE(site.path.value_or("").ends_with("/fixed/Use.java")) << site.path.value_or("");
}

TEST(SourceFiles, AreThoseOfTheRightPackageHoweverTheyWereSaved) {
  for (const char* text :
       {"package com.acme;\n\tstart();\n", "\xEF\xBB\xBFpackage com.acme;\r\n start();\r\n",
        "package com.acme\rstart();"}) {
    const Sandbox box;
    box.write("Shop.java", "package other;\nstop();\n");
    box.write("build/Shop.java", "package com.acme;\ncopy();\n");
    box.write("deep/in/here/Shop.java", text);
    Site site{.file = "com/acme/Shop.java", .line = 2};
    Sources({{box / ""}}).complete(site, "");
    EXPECT_EQ(site.text, "start();");
    EXPECT_TRUE(site.path.value_or("").ends_with("deep/in/here/Shop.java"));
  }
}

}  // namespace
}  // namespace leakloop::test
