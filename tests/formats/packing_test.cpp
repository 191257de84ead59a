// Each packing, as its own program writes it.
#include "formats/tables/routing_files.h"
#include "formats/text/byte_source.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "reading.h"
#include "testing/fabric_text.h"
#include "testing/hand_routes.h"

namespace ibweave::test {
namespace {

using testing::HasSubstr;

std::string all_bytes_of(std::string saved, std::size_t at_once = 4096) {
  const std::unique_ptr source = formats::open_text(std::move(saved));
  std::string text;
  std::string block(at_once, '\0');
  while (const std::size_t count = source->read(block)) text.append(block, 0, count);
  return text;
}

struct PackerProgram {
  std::string name;
  std::string suffix;
  std::size_t checksum_from_end;
};

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest looks for this name
void PrintTo(const PackerProgram& packer, std::ostream* stream) { *stream << packer.name; }

class Packed : public testing::TestWithParam<PackerProgram> {
 protected:
  static std::string packed(const std::string& text) { return run({GetParam().name, "-1"}, {.input = text}).out; }
  static std::string the_data(const char* state) { return fmt::format("the {} data {}", GetParam().name, state); }

  const TempDir dir;
  const std::string topology = gen_text("tree --radix 4");
};

TEST_P(Packed, IsReadFromAFileAndAPipeWithoutAnotherProgram) {
  const std::string path = dir.write("fabric", packed(topology));
  const std::string plain = run_ibweave({"info", "-"}, {.input = topology}).out;
  for (const char* script : {R"(PATH=/nowhere "$0" info "$1")", R"(cat "$1" | PATH=/nowhere "$0" info -)"})
    EXPECT_THAT(run({"sh", "-c", script, build_path("ibweave"), path}), testing::FieldsAre(0, plain, ""));
}

TEST_P(Packed, MayHaveSeveralMembersOrNoText) {
  EXPECT_EQ(all_bytes_of(packed(topology.substr(0, 9)) + packed("") + packed(topology.substr(9))), topology);
  EXPECT_EQ(all_bytes_of(packed("")), "");
  EXPECT_EQ(all_bytes_of(packed(std::string("\xff\xfe"
                                            "a\0",
                                            4))),
            "a");
}

TEST_P(Packed, IsRefusedWithAWrongChecksum) {
  std::string bytes = packed(topology);
  bytes[bytes.size() - GetParam().checksum_from_end] ^= 1;
  EXPECT_THAT(error_of([&] { all_bytes_of(bytes); }), HasSubstr(the_data("is damaged")));
}

TEST_P(Packed, NeverGivesOtherTextForAFlippedBitOrACut) {
  const std::string first = packed(topology);
  const std::string whole = first + first;
  for (std::size_t place = 6; place < whole.size(); ++place) {  // after the magic
    std::string flipped = whole;
    flipped[place] ^= 4;
    EXPECT_THAT(error_of([&] { EXPECT_EQ(all_bytes_of(flipped), topology + topology) << place; }),
                testing::AnyOf("no error", HasSubstr(the_data("is "))));
    if (place == first.size()) continue;
    EXPECT_THAT(error_of([&] { all_bytes_of(whole.substr(0, place)); }), HasSubstr(the_data("is cut short"))) << place;
  }
}

TEST_P(Packed, IsRefusedInTwoLayers) {
  EXPECT_THAT(error_of([&] { all_bytes_of(packed(packed(topology))); }), HasSubstr(GetParam().name + " twice"));
}

TEST_P(Packed, GivesSoundTablesUpToACut) {
  const Fabric fabric = generate::generate(generate::torus({9, 9}, 6), {.lmc = 1});
  const ForwardingTables tables = shortest_tables(fabric, 1);
  const std::string bytes = packed(tables_text(fabric, tables));
  Warnings warnings;
  const formats::LoadedRouting loaded =
      formats::read_routing(fabric, {dir.write("t", bytes.substr(0, bytes.size() * 3 / 4))}, warnings);
  EXPECT_THAT(loaded.gaps(), testing::Contains(HasSubstr(the_data("is cut short"))));
  EXPECT_FALSE(loaded.routing.tables.is_partial(SwitchId(20)));
  for (const SwitchId id : fabric.switches()) {
    EXPECT_TRUE(
        std::ranges::equal(loaded.routing.tables.row(id), tables.row(id),
                           [](PortNumber read, PortNumber written) { return !read.valid() || read == written; }));
  }
}

TEST_P(Packed, CompanionsAreFoundByTheirSuffix) {
  const std::string fabric = dir.write("fabric", gen_text("torus 14 --hosts 1"));
  ASSERT_EQ(run_ibweave({"route", fabric, "--lanes", "2", "-o", dir / "plain"}).status, 0);
  for (const std::string name : {"opensm-lfts.dump", "path-sl.dump", "sl2vl.dump"})
    dir.write("packed/" + name + GetParam().suffix, packed(dir.read("plain/" + name)));
  const Outcome outcome = run_ibweave({"check", fabric, dir / "packed"});
  EXPECT_EQ(outcome.status, 0) << outcome;

  dir.write("packed/opensm-lfts.far" + GetParam().suffix, packed("dump_ar: Switch 0x1\n"));
  for (const std::string& tables : {dir / "packed", dir / ("packed/opensm-lfts.dump" + GetParam().suffix)})
    EXPECT_THAT(run_ibweave({"check", fabric, tables, "--json"}).out, HasSubstr("says that switches route adaptively"));
}

TEST_P(Packed, AnOldCompanionIsNoPartOfNewTables) {
  const std::string fabric = dir.write("fabric", gen_text("torus 5"));
  ASSERT_EQ(run_ibweave({"route", fabric, "-R", "lash", "-o", dir / "out"}).status, 0);
  dir.write("out/path-sl.dump" + GetParam().suffix, packed(dir.read("out/path-sl.dump")));
  ASSERT_EQ(run_ibweave({"route", fabric, "-R", "minhop", "--allow-unsafe", "-o", dir / "out"}).status, 1);
  EXPECT_EQ(run_ibweave({"check", fabric, dir / "out"}).status, 1);
  EXPECT_TRUE(dir.has("out/path-sl.dump" + GetParam().suffix + ".old"));
}

TEST_P(Packed, ACopyBesideThePlainFileIsPassedOverUnlessGzipped) {
  const std::string fabric = dir.write("fabric", topology);
  ASSERT_EQ(run_ibweave({"route", fabric, "-o", dir / "out"}).status, 0);
  dir.write("out/opensm-lfts.dump" + GetParam().suffix, packed(dir.read("out/opensm-lfts.dump")));
  EXPECT_EQ(run_ibweave({"check", fabric, dir / "out"}).status, GetParam().name == "gzip" ? 2 : 0);
}

TEST_P(Packed, DamageIsBlamedBeforeTheTextThatItSpoils) {
  const std::string fabric = dir.write("fabric", topology);
  std::string bytes = packed("Switch 1 nonsense\n[x]\n" + gen_text("tree --radix 24 --levels 3"));
  bytes[bytes.size() - GetParam().checksum_from_end] ^= 1;
  const std::string path = dir.write("damaged", bytes);
  EXPECT_THAT(run_ibweave({"info", path}).err, HasSubstr(the_data("is damaged")));
  EXPECT_THAT(run_ibweave({"check", fabric, path}).err, HasSubstr(the_data("is damaged")));
}

// xz has its index and footer behind the checksum.
INSTANTIATE_TEST_SUITE_P(Packers, Packed,
                         testing::Values(PackerProgram{"gzip", ".gz", 8}, PackerProgram{"xz", ".xz", 25},
                                         PackerProgram{"zstd", ".zst", 1}, PackerProgram{"bzip2", ".bz2", 2}),
                         [](const auto& row) { return row.param.name; });

TEST(Utf16, IsDecodedAcrossReadsOrRefusedIfDamaged) {
  std::string text;
  for (int i = 0; i < 200; ++i) text += "a🎨梨";
  for (const char* order : {"UTF-16LE", "UTF-16BE"}) {
    const std::string wide = run({"iconv", "-f", "UTF-8", "-t", order}, {.input = "\xef\xbb\xbf" + text}).out;
    EXPECT_EQ(all_bytes_of(wide, 3), text);
    EXPECT_THAT(error_of([&] { all_bytes_of(std::string(wide).erase(4, 2)); }), HasSubstr("UTF-16 text is damaged"));
  }
}

}  // namespace
}  // namespace ibweave::test
