// Every reader against files as people save them, against damage, and against its limits.
#include <regex>

#include "../../fuzz/targets.h"
#include "fabric/limits.h"
#include "formats/tables/table_writers.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "reading.h"
#include "support/random.h"
#include "testing/fabric_text.h"
#include "testing/routing_folder.h"

namespace ibweave::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Readers : public testing::Test {
 protected:
  static const fuzz::Setting& setting() {
    static const TempDir dir;
    static const Outcome made = run({source_path("fuzz/make-seeds"), build_path("ibweave"), dir.path()});
    EXPECT_EQ(made.status, 0) << made;
    static const fuzz::Setting loaded(dir.path());
    return loaded;
  }

  static std::string seed(const std::string& name) { return read_file(setting().folder + "/seeds/" + name); }

  static fuzz::Reading read(std::string_view target, const std::string& text) {
    return read_checked(*std::ranges::find(fuzz::kTargets, target, &fuzz::Target::name), setting(), text);
  }

  static void for_each_seed(const std::function<void(std::string_view target, const std::string& text)>& visit) {
    for (const fuzz::Target& target : fuzz::kTargets) {
      std::size_t seeds = 0;
      for (const auto& file : std::filesystem::directory_iterator(setting().folder + "/seeds")) {
        if (file.path().stem() != target.name) continue;
        SCOPED_TRACE(file.path().filename());
        visit(target.name, read_file(file.path()));
        ++seeds;
      }
      EXPECT_GT(seeds, 0) << target.name;
    }
  }
};

using Edit = std::function<std::string(const std::string&)>;

Edit swapping(const std::string& old, const std::string& fresh) {
  return
      [=](const std::string& text) { return text.find(old) == std::string::npos ? text : replaced(text, old, fresh); };
}

Edit around(const std::string& before, const std::string& after = "") {
  return [=](const std::string& text) { return before + text + after; };
}

std::string utf16(const std::string& text, bool big_endian) {
  std::string wide = big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char c : replaced(text, "\n", "\r\n")) wide += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return wide;
}

std::string with_upper_case_hex(std::string text) {
  for (std::size_t at = text.find("0x"); at != std::string::npos; at = text.find("0x", at)) {
    for (text[++at] = 'X'; std::isxdigit(text[++at]) != 0;) text[at] = static_cast<char>(std::toupper(text[at]));
  }
  return text;
}

std::string gzipped(const std::string& text) { return run({"gzip"}, {.input = text}).out; }

struct Variant {
  const char* name;
  Edit edit;
  /// A pattern for the error that is as good as the same result; empty if none is.
  std::string error = {};  // NOLINT(readability-redundant-string-init): lets the rows leave it out
};

const std::vector<Variant> kVariants = {
    {"CRLF", swapping("\n", "\r\n")},
    {"CRLF converted twice", swapping("\n", "\r\r\n")},
    {"byte-order mark", around("\xef\xbb\xbf")},
    {"byte-order marks of joined files", swapping("\n", "\n\xef\xbb\xbf")},
    {"UTF-16 from PowerShell", [](const std::string& text) { return utf16(text, false); }},
    {"big-endian UTF-16", [](const std::string& text) { return utf16(text, true); }},
    {"gzip in two members",
     [](const std::string& text) { return gzipped(text.substr(0, 9)) + gzipped(text.substr(9)); }},
    {"blanks for tabs", swapping("\t", "   ")},
    {"trailing blanks", swapping("\n", " \t\n")},
    {"indented", swapping("\n", "\n    ")},
    {"blank lines between", swapping("\n", "\n\n \n")},
    {"a comment above", around("# from the 3rd of May, größer 梨\n")},
    {"no last newline", [](const std::string& text) { return text.substr(0, text.find_last_not_of('\n') + 1); }},
    {"upper-case hex", with_upper_case_hex},
    {"no-break spaces", swapping(" ", "\xc2\xa0")},
    {"coloured lines", swapping("\n", "\x1b[0m\n\x1b[?2004l\x1b[38;5;10m")},
    {"grep --color", swapping("0", "\x1b[01;31m\x1b[K0\x1b[m\x1b[K")},
    {"a prompt above", around("[root@head ~]# cat file\n"), "input:1: "},
    {"a short prompt above", around("$ cat file\n"), "input:1: "},
    {"a prompt below", around("", "[root@head ~]# "), "root@head|~]#"},
    {"a title above", around("Fabric of 3 May\n\n"), "input:1: "},
    {"a code fence", around("```\n", "```\n"), "input:1: "},
    {"carriage returns alone", swapping("\n", "\r"), "carriage returns"},
    {"UTF-16 without its mark", [](const std::string& text) { return utf16(text, false).substr(2); }, "UTF-16"}};

TEST_F(Readers, GiveTheSameResultHoweverAFileWasSavedOrNameTheCause) {
  for_each_seed([](std::string_view target, const std::string& text) {
    const fuzz::Reading plain = read(target, text);
    EXPECT_EQ(plain.error + plain.warnings, "");
    if (target == "workbook") return;  // nobody saves the XML within it
    for (const auto& [name, edit, error] : kVariants) {
      // Any text is a host list. Only a fabric can refuse it, as it does for host_file.
      if (target == "host_list" && !error.empty()) continue;
      const fuzz::Reading reading = read(target, edit(text));
      if (error.empty() || reading.error.empty()) {
        EXPECT_EQ(reading.error + reading.result, plain.result) << name;
      } else {
        EXPECT_THAT(reading.error, testing::ContainsRegex(error)) << name;
      }
    }
  });
}

TEST_F(Readers, FindTheLidsOfAHostOrderWithoutItsTabs) {
  const std::string order = seed("host_order.ring");
  EXPECT_EQ(read("host_order", replaced(order, "\tnode", "dgx")).result, read("host_order", order).result);
}

TEST_F(Readers, KeepNamesInAnyScript) {
  const std::string name = "Vuë 梨 👨‍🎨";
  for (const char* file : {"ibnetdiscover", "port_list", "iblinkinfo", "db_csv"}) {
    const std::string text = replaced(seed(std::string(file) + ".two-switches"), "edge", name);
    EXPECT_THAT(read(file, text).result, HasSubstr('"' + name + '"'));
    EXPECT_THAT(read(file, run({"iconv", "-f", "UTF-8", "-t", "UTF-16"}, {.input = text}).out).result, HasSubstr(name));
  }
  EXPECT_THAT(read("node_names", replaced(seed("node_names.switches"), "rack", name)).result, HasSubstr(name));
  EXPECT_THAT(read("groups", "梨 all\n").result, HasSubstr("梨"));
  EXPECT_EQ(read("lfts", replaced(seed("lfts.guids"), "node00002", name)).result,
            read("lfts", seed("lfts.guids")).result);
}

std::string damaged(std::string text, Random& random) {
  constexpr std::string_view kBytes = "0129fx\"'[](){},:#- \n\r\x1b\x9b";
  return text.replace(random.below(text.size()), random.below(6), random.below(4), kBytes[random.below(kBytes.size())]);
}

TEST_F(Readers, ThrowNothingButPrintableInputErrorsAtRandomDamage) {
  Random random(1);
  for_each_seed([&](std::string_view target, const std::string& good) {
    for (int round = 0; round < 60; ++round) {
      const std::string text = damaged(good, random);
      EXPECT_NO_THROW(read(target, text)) << text;
    }
  });
}

TEST_F(Readers, TakeTableTextAlikeOnTheFastAndTheSlowPath) {
  const std::string good = seed("lfts.no-guids");
  const std::size_t line = good.find("0x0009 ", good.size() / 2);
  for (const char* entry : {"0x0009 199\n", "0x0009 254\n", "0x0009 255\n", "0x0009 256\n", "0x0009 0:1\n",
                            "0x0009 01 \n", "0x0008 001\n", "0x000A 001\n", "0x0009:001\n", "0x0009 0011"}) {
    EXPECT_NO_THROW(read("lfts", std::string(good).replace(line, 11, entry))) << entry;
  }
  // A line in other columns gives LID 1 another GUID, and the next table gives it back.
  std::string commented = seed("lfts.guids");
  const std::size_t first = commented.find("\n0x0001 ") + 1;
  const std::size_t port = commented.find("\n0x0010 ") + 7;
  commented.replace(port - 6, 10, "0x1" + commented.substr(first + 6, 4));
  EXPECT_NO_THROW(read("lfts", commented));
}

TEST_F(Readers, SayHowAFileIsPacked) {
  const std::string text = seed("ibnetdiscover.ring");
  const std::string packed = gzipped(text);
  EXPECT_THAT(read("ibnetdiscover", gzipped(packed)).error, HasSubstr("gzip twice"));
  EXPECT_THAT(read("ibnetdiscover", packed.substr(0, packed.size() - 9)).error, HasSubstr("cut short"));
  EXPECT_THAT(read("ibnetdiscover", packed + "more").error, HasSubstr("damaged"));
  EXPECT_EQ(read("ibnetdiscover", packed + std::string(99, '\0')).error, "");
  EXPECT_THAT(read("results", "PK\x03\x04 sheet").error, HasSubstr("spreadsheets"));
  const Outcome tar = run({"tar", "cz", "ring.topo"}, {.directory = setting().folder});
  EXPECT_THAT(read("ibnetdiscover", tar.out).error, HasSubstr("like an archive"));
}

TEST_F(Readers, WarnOfACutBetweenLinesWhereItLeavesATrace) {
  const std::string sls = seed("path_sls.lines");
  const auto without_last = [](const std::string& text, std::size_t lines) {
    std::size_t end = text.size() - 1;
    while (lines-- > 0) end = text.rfind('\n', end - 1);
    return text.substr(0, end + 1);
  };
  EXPECT_THAT(read("path_sls", without_last(sls, 6)).warnings,
              HasSubstr(fmt::format("input:{}: the file seems cut short", std::ranges::count(sls, '\n') - 6)));
  EXPECT_EQ(read("path_sls", std::regex_replace(sls, std::regex(".* 0\n"), "")).warnings, "");

  const auto cable = [](int a, int b) {
    return fmt::format(
        "{{ SW Ports:02 NodeGUID:{0} {{s}} LID:{0} PN:01 }} {{ SW Ports:02 NodeGUID:{1} {{s}} LID:{1} PN:02 }}\n", a,
        b);
  };
  const std::string chain = cable(1, 2) + cable(3, 4) + cable(2, 3);
  EXPECT_EQ(read("subnet_list", chain).warnings, "");
  EXPECT_THAT(read("subnet_list", without_last(chain, 1)).warnings, HasSubstr("input:2: the file seems cut short"));
}

std::string repeated(std::size_t count, std::string_view form) {
  std::string text;
  for (std::size_t i = 1; i <= count; ++i) text += fmt::format(fmt::runtime(form), i);
  return text;
}

TEST(HostLists, ExpandInOrderOrAreRefusedBeforeTheyDo) {
  EXPECT_EQ(join(expand_host_list("r[1-2]n[09-10,7], a,,b[5]x"), " "), "r1n09 r1n10 r1n7 r2n09 r2n10 r2n7 a b5x");
  EXPECT_EQ(host_list_size("n[1-200000]"), kMaxHostListNames);
  for (const auto& [list, message] :
       std::vector<std::pair<std::string, std::string>>{{"n[0-200000]", "past the limit"},
                                                        {"n[0-18446744073709551615]", "past the limit"},
                                                        {"a[1-150000],b[1-150000]", "past the limit"},
                                                        {repeated(64, "[1-2]"), "past the limit"},
                                                        {std::string(200, 'n') + "[1-190000]", "past the limit"},
                                                        {repeated(2000, "[1]"), "a name is over"},
                                                        {"n[2-1]", "not a rising range"},
                                                        {"n[,]", "empty"},
                                                        {"n[1", "do not match"},
                                                        {"n]", "do not match"}}) {
    const std::string& text = list;
    EXPECT_THAT(error_of([&] { expand_host_list(text); }), HasSubstr(message));
  }
}

TEST_F(Readers, RefuseMoreNamesThanAFileMayHold) {
  formats::LineScanner scanner("f", formats::open_text(repeated(26, "n[1-200000]\n")));
  EXPECT_THAT(error_of([&] { formats::read_host_lists(scanner, [](std::string_view, const Location&) {}); }),
              HasSubstr("f:26: the file's host lists hold over 5,000,000 names"));
  EXPECT_THAT(read("plugin_options", "io n[1-199999]\nio a,b\n").error, HasSubstr("input:2: the lines together"));
}

/// Runs `ibweave ARGUMENTS` on what a shell command prints. The command has no end, or one far past the limit.
void expect_refusal(const std::string& source, const std::string& arguments, const std::string& message) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  const std::string memory_limit;  // the sanitizers reserve terabytes
#else
  const std::string memory_limit = "ulimit -d 600000;";
#endif
  const std::string script = fmt::format("{} | {{ {} \"$0\" {} --threads 1; }}", source, memory_limit, arguments);
  const Outcome outcome = run({"sh", "-c", script, build_path("ibweave")});
  EXPECT_EQ(outcome.status, 2) << source;
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("error: <stdin>"), HasSubstr(message))) << source;
}

TEST(Limits, RefuseAFabricPastThemInBoundedMemory) {
  for (const auto& [source, message] : std::vector<std::pair<std::string, std::string>>{
           {"cat /dev/zero", "NUL bytes"},
           {"yes | tr -d '\\n'", "longer than 4 MiB"},
           {"yes ''", "1,000,000 lines in a row"},
           {"(echo vendid=0x1; yes Non-Chassis Nodes)", "1,000,000 lines are not data"},
           {"yes \"#$(printf %60000s)\" | gzip -4", "200 times its size"},
           {"yes \"#$(printf %120000s)\" | zstd", "10,000 times its size"},
           {R"(awk 'BEGIN { for (;;) print "START_" ++n "\nEND_" }')", "1,000,000 lines are not data"},
           {"seq -f 'Ca 1 \"%.0f\"' 200000", "100,000 nodes"},
           {"(seq -f 'Switch 254 \"%.0f\"' 40000; echo '[1] \"40000\"[2]')", "2,000,000 ports"},
           {"printf 'Ca 1 \"a\" # \"%2000s\"\\n'", "over 1024 bytes"}}) {
    expect_refusal(source, "info -", message);
  }
}

TEST(Limits, RefuseAFewLinesThatCallForHugeLaneTables) {
  const TempDir dir;
  const auto arguments = [&](const std::string& nodes, const char* option) {
    const std::string cable = "Switch 2 \"s\" # \"s\" base port 0 lid 49151\n[1] \"s\"[2]\n[2] \"s\"[1]\n";
    return fmt::format("check {} {} {} -", dir.write("fabric", cable + nodes),
                       dir.write("tables", "Unicast lids guid 0x200000\n"), option);
  };
  // Switches are numbered from 0x200000. Each source gets a row unlike any other.
  expect_refusal(R"(seq 3000 | awk '{ printf "0x%x %d 1\n", 2097152 + $1, $1 }')",
                 arguments(repeated(3000, "Switch 1 \"{}\"\n"), "--path-sl"), "3,000 entries call for 140 MiB");
  expect_refusal(R"(seq 3000 | awk '{ printf "0x%x 1 2 0 0 0 0 0 0 0 0\n", 2097152 + $1 }')",
                 arguments(repeated(3000, "Switch 254 \"{}\"\n"), "--sl2vl"), "call for 128 MiB");
}

/// All that reading a table file yields.
std::string outcome_of_reading(const Fabric& fabric, const std::string& path, std::size_t threads) {
  std::string outcome;
  Warnings warnings;
  const auto read = [&] {
    const formats::LoadedRouting loaded = formats::read_routing(fabric, {path}, warnings);
    outcome = join(loaded.gaps(), "\n");
    for (const SwitchId id : fabric.switches()) {
      const std::span<const PortNumber> row = loaded.routing.tables.row(id);
      outcome.append(reinterpret_cast<const char*>(row.data()), row.size());
    }
  };
  const std::string error = error_of([&] { run_with_threads(threads, read); });
  return error + text_of(warnings) + outcome;
}

TEST(LargeTables, GiveTheSameResultAndErrorsOnAnyNumberOfThreads) {
  const TempDir dir;
  const Fabric fabric = generate::generate(generate::torus({9, 9}, 5), {.lmc = 1});
  const ForwardingTables tables = shortest_tables(fabric, 1);
  const std::string guids = collect([&](const formats::TextSink& out) {
    formats::write_lfts(fabric, tables, formats::EntryComments::kGuids, {}, out);
  });
  const auto expect_same = [&](const std::string& text) {
    const std::string path = dir.write("t", text);
    std::string outcome = outcome_of_reading(fabric, path, 1);
    EXPECT_TRUE(outcome_of_reading(fabric, path, 2) == outcome) << outcome.substr(0, 200);
    return outcome;
  };
  Random random(1);
  for (const std::string& good :
       {guids, collect([&](const formats::TextSink& out) { formats::write_fdbs(fabric, tables, {}, out); }),
        collect([&](const formats::TextSink& out) {
          formats::write_lfts(fabric, tables, formats::EntryComments::kNone, {}, out);
        })}) {
    EXPECT_TRUE(expect_same(replaced(good.substr(0, 9999), "\n", "\r\n") + good.substr(9999)) == expect_same(guids));
    const std::size_t late = good.find("\n0x", good.size() * 3 / 4) + 1;
    const auto line = std::count(good.begin(), good.begin() + static_cast<std::ptrdiff_t>(late), '\n') + 1;
    EXPECT_THAT(expect_same(std::string(good).insert(late, "0xzz\n")), HasSubstr(fmt::format("/t:{}: expected", line)));
    for (int round = 0; round < 12; ++round) expect_same(damaged(good, random));
    expect_same(good.substr(0, late + 8));
  }
  // One table gives a LID to another port, and those after it give it back.
  const std::size_t middle = guids.find("portguid 0x", guids.size() / 2);
  EXPECT_THAT(expect_same(std::string(guids).replace(middle, 15, "portguid 0xffff")),
              testing::Not(HasSubstr("as written")));
}

}  // namespace
}  // namespace ibweave::test
