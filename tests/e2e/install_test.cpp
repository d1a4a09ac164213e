// The packages, unpacked away from the build.

#include <fmt/format.h>

#include "support/regex.h"
#include "support/text.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

class Install : public testing::Test {
 protected:
  Finished pack(const std::string& generator, const std::string& unpack) const {
    const fs::path config = binary_dir() / "CPackConfig.cmake";
    return box_.shell(fmt::format("cpack -G {} --config {} -B packages && {}", generator,
                                  shell_quoted(config.string()), unpack));
  }

  bool has(const std::string& program) const {
    return box_.shell("command -v " + program).code == 0;
  }

  Sandbox box_;
};

TEST_F(Install, TheArchiveRunsTheDemoWithItsOwnLibraries) {
  const Finished packed = pack("TGZ", "mkdir 'a b' && tar xf packages/*.tar.gz -C 'a b' --strip 1");
  ASSERT_EQ(packed.code, 0) << packed.out << packed.err;
  const Finished foreign = box_.shell(
      R"(ldd 'a b/bin/leakloop' | grep -v -e "$PWD" -e vdso -e ld-linux -E -e 'lib(c|m|gcc_s|stdc..)\.so')");
  EXPECT_EQ(foreign.out + foreign.err, "");
  const Finished demo = box_.shell("ln -s 'a b/bin/leakloop' link && ./link demo --out out");
  EXPECT_EQ(demo.code, 0) << demo.out << demo.err;
  EXPECT_CONTAINS(box_.read("out/plugin-leak/scenario.yaml"), "a b/share/leakloop/scenarios");
}

TEST_F(Install, NoLibraryIsLoadedFromTheCurrentFolder) {
  const Finished installed =
      box_.shell("cmake --install " + shell_quoted(binary_dir().string()) + " --prefix root");
  ASSERT_EQ(installed.code, 0) << installed.err;
  box_.write("libstdc++.so.6", "A program that loads this fails to start.");
  for (const fs::path& program : {binary_dir() / "leakloop", box_ / "root/bin/leakloop"}) {
    const std::string quoted = shell_quoted(program.string());
    const Finished started = box_.shell(quoted + " --version");
    EXPECT_EQ(started.code, 0) << started.err;
    std::string folders;
    EXPECT_TRUE(
        partial_match(box_.shell("objdump -p " + quoted).out, R"(R(?:UN)?PATH +(.*))", &folders));
    EXPECT_TRUE(full_match(":" + folders, R"((?::(?:/|\$ORIGIN)[^:]*)+)")) << folders;
  }
}

TEST_F(Install, TheDebianPackageHoldsTheManualAndTheNotices) {
  REQUIRE_TOOL(has("dpkg-shlibdeps") && has("file"), "dpkg-dev");
  const Finished packed = pack("DEB", "dpkg-deb -x packages/*.deb root");
  ASSERT_EQ(packed.code, 0) << packed.out << packed.err;
  for (const char* file :
       {"man/man1/leakloop.1", "bash-completion/completions/leakloop",
        "zsh/vendor-completions/_leakloop", "fish/vendor_completions.d/leakloop.fish",
        "leakloop/schemas/scenario.schema.json", "leakloop/scenarios/tomcat/leak.yaml",
        "doc/leakloop/docs/scenario.md", "doc/leakloop/scenarios/ksp",
        "doc/leakloop/notices/libyaml-cpp-dev.txt"}) {
    EXPECT_TRUE(fs::exists(box_ / "root/usr/share" / file)) << file;
  }
  const std::string depends = box_.shell("dpkg-deb -f packages/*.deb Depends").out;
  EXPECT_CONTAINS(depends, "libc6");
  for (const char* library : {"boost", "yaml", "fmt"}) EXPECT_LACKS(depends, library);
}

TEST_F(Install, TheManPageRendersWithoutAWarning) {
  REQUIRE_TOOL(has("groff"), "groff");
  const Finished page = box_.shell("leakloop reference man | groff -man -ww -Tascii -P-cbou");
  EXPECT_EQ(page.err, "");
  EXPECT_CONTAINS(page.out, "leakloop inspect DUMP VIEW [CLASS]");
  EXPECT_CONTAINS(page.out, "--max-memory SIZE");
}

TEST_F(Install, EachShellCompletes) {
  REQUIRE_TOOL(has("zsh") && has("fish"), "zsh and fish");
  box_.write("bash", R"(source <(leakloop reference bash)
    COMP_WORDS=(leakloop inspect x --by p) COMP_CWORD=4; _leakloop leakloop p --by; echo $COMPREPLY
    COMP_WORDS=(leakloop an) COMP_CWORD=1; _leakloop leakloop an leakloop; echo $COMPREPLY)");
  EXPECT_EQ(box_.shell("bash bash").out, "package\nanalyze\n");
  EXPECT_CONTAINS(
      box_.shell("fish -Nc 'leakloop reference fish | source; complete -C \"leakloop run --bi\"'")
          .out,
      "--bisect");
  // zsh completes only in a terminal.
  box_.write("zsh", R"(leakloop reference zsh >_leakloop; zmodload zsh/zpty; zpty z zsh -f
    zpty -w z 'fpath=($PWD $fpath); autoload compinit; compinit -u -D; leakloop() echo "<$4>"'
    zpty -w z $'leakloop inspect a b --max-m\t'
    zpty -r z line '*<--*>*'; print $line)");
  EXPECT_CONTAINS(box_.shell("timeout 60 zsh -f zsh").out, "<--max-memory>");
}

}  // namespace
}  // namespace leakloop::test
