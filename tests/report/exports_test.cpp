// `export`, with the programs that read its files. Those that are not installed are skipped.
#include "formats/export/exports.h"

#include <regex>
#include <set>

#include <arpa/inet.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "fabric/host_list.h"
#include "fabric/name_index.h"
#include "generate/families.h"
#include "generate/generate.h"
#include "support/text.h"
#include "testing/fabric_text.h"

namespace ibweave::test {
namespace {

using testing::HasSubstr;

constexpr const char* kHostile = R"(<script>document.title='ran'</script> & \N)";

bool is_installed(const std::string& program) {
  return run({"sh", "-c", "PATH=$PATH:/usr/sbin; command -v " + program}).status == 0;
}

std::size_t count_of(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

std::string exported(const Arguments& arguments, const std::string& topology) {
  const Outcome outcome = run_ibweave(Arguments{"export"} + arguments, {.input = topology});
  EXPECT_EQ(outcome.status, 0) << outcome;
  return outcome.out;
}

std::vector<std::string> nodes_in(const std::string& conf) {
  std::vector<std::string> nodes;
  for (const std::string_view word : split(conf, " \n")) {
    if (word.starts_with("Nodes=")) std::ranges::copy(expand_host_list(word.substr(6)), std::back_inserter(nodes));
  }
  return nodes;
}

std::string with_hostile_host(const std::string& topology) {
  return std::regex_replace(topology, std::regex("node00001 HCA-1"), kHostile);
}

TEST(HostLists, CompressWithoutLosingPadding) {
  EXPECT_EQ(formats::compress_host_list({"n03", "n01", "n02", "n07", "n9", "n10", "io", "x0", "42"}),
            "42,io,n[9,01-03,07,10],x0");
}

TEST(SlurmExport, ListsEachHostOnceAndNoAggregationNode) {
  for (const char* kind :
       {"rail --radix 8 --rails 4 --aggregation-nodes", "ragged --leaves 6", "torus 3x3 --hosts 2"}) {
    const std::string topology = gen_text(kind);
    const Fabric fabric = fabric_of(topology);
    std::set<std::string> hosts;
    for (const EndpointId id : fabric.hosts())
      hosts.emplace(split(fabric.node(fabric.endpoint(id).node).description, " ")[0]);
    EXPECT_THAT(nodes_in(exported({"slurm", "-"}, topology)), testing::UnorderedElementsAreArray(hosts)) << kind;
    EXPECT_THAT(nodes_in(exported({"slurm", "-", "--block"}, topology)), testing::UnorderedElementsAreArray(hosts));
  }
  const Outcome odd = run_ibweave({"export", "slurm", "-"}, {.input = with_hostile_host(gen_text("tree --radix 4"))});
  EXPECT_EQ(nodes_in(odd.out).size(), 7);
  EXPECT_EQ(count_of(odd.out, "Switches="), 1);
  EXPECT_THAT(odd.err, HasSubstr("has no host name"));
}

TEST(SlurmExport, IsTheSameWithAFewCablesMissing) {
  EXPECT_EQ(exported({"slurm", "-"}, gen_text("tree --radix 6 --levels 3 --fail-cables 4")),
            exported({"slurm", "-"}, gen_text("tree --radix 6 --levels 3")));
}

TEST(SlurmExport, IsTheSameWithMiscablingOrADeadAdapter) {
  const generate::Blueprint plan = generate::rail_tree(generate::full_tree_shape(8, 3), 2);
  generate::Blueprint damaged = plan;
  damaged.connect(damaged.find("leaf0"), damaged.find("spine9"));
  damaged.connect(damaged.find("leaf8"), damaged.find("core3"));
  const Fabric whole = generate::generate(damaged);
  Warnings warnings;
  const Fabric rest = to_builder(whole, {.nodes = {NameIndex(whole).node("node00005 HCA-1")}}).build(warnings);
  EXPECT_EQ(exported({"slurm", "-"}, topology_text(rest)),
            exported({"slurm", "-"}, topology_text(generate::generate(plan))));
}

TEST(SlurmExport, WritesBlocksOfTheChosenHosts) {
  const std::string topology = gen_text("tree --down 6,3 --up 2");
  EXPECT_EQ(exported({"slurm", "-", "--block", "--hosts", "node[00001-00011]"}, topology),
            "# For TopologyPlugin=topology/block\nBlockName=leaf0 Nodes=node[00001-00005]\n"
            "BlockName=leaf1 Nodes=node[00006-00011]\nBlockSizes=5,10\n");
  EXPECT_THAT(run_ibweave({"export", "slurm", "-", "--block", "--hosts", "node[00000-00012]"}, {.input = topology}).err,
              HasSubstr("BlockSizes is 1"));
}

TEST(SlurmExport, DoublesTheBlockSizeWhileThereAreBlocksToJoin) {
  EXPECT_THAT(exported({"slurm", "-", "--block"}, gen_text("tree --down 4,11 --up 2")),
              HasSubstr("BlockSizes=4,8,16,32\n"));
  EXPECT_THAT(exported({"slurm", "-", "--block"}, gen_text("tree --down 4")), HasSubstr("BlockSizes=4\n"));
}

TEST(SlurmExport, WritesYaml) {
  const std::string topology = std::regex_replace(gen_text("tree --down 4,2 --up 2"), std::regex("leaf1"), "on");
  EXPECT_EQ(exported({"slurm", "-", "--yaml"}, topology), R"(- topology: ib
  cluster_default: true
  tree:
    switches:
      - switch: leaf0
        nodes: node[00000-00003]
      - switch: "on"
        nodes: node[00004-00007]
      - switch: spine0
        children: leaf0,on
)");
  EXPECT_THAT(exported({"slurm", "-", "--yaml", "--block"}, topology),
              testing::EndsWith("      - block: \"on\"\n        nodes: node[00004-00007]\n    block_sizes: [4, 8]\n"));
}

TEST(SlurmExport, GivesTheGuidBesideAMadeUpName) {
  const std::string topology = std::regex_replace(gen_text("tree --down 4,2 --up 2"), std::regex("leaf1"), "rack 7");
  const Fabric fabric = fabric_of(topology);
  const std::string conf = exported({"slurm", "-"}, topology);
  EXPECT_THAT(conf, HasSubstr("# rack_7 is " + to_string(fabric.node(NameIndex(fabric).node("rack 7")).guid) + "\n"));
  EXPECT_EQ(count_of(conf, "\n#"), 1);
}

TEST(SlurmExport, LeavesNoLeafOutsideTheTree) {
  for (const char* shape :
       {"--leaves 20 --directors 2 --radix 12 --loose", "--leaves 30 --directors 2 --radix 12 --levels 4",
        "--leaves 16 --directors 2 --radix 12 --storage 3 --side-switches 1 --fail-cables 2%"})
    EXPECT_EQ(count_of(exported({"slurm", "-"}, gen_text(std::string("director ") + shape)), "Name=fabric"), 0)
        << shape;
  generate::Blueprint plan = generate::fat_tree(generate::full_tree_shape(8, 3));
  const DraftId service = plan.add_switch("service");
  plan.add_hosts(service, 4);
  for (const char* spine : {"spine0", "spine5", "spine10", "spine15"}) plan.connect(service, plan.find(spine));
  const std::string conf = exported({"slurm", "-"}, topology_text(generate::generate(plan)));
  EXPECT_EQ(count_of(conf, "Name=fabric"), 0) << conf;
  EXPECT_EQ(count_of(conf, "Switches="), 9) << conf;
}

/// A port on loopback that nothing else has while this exists.
class ReservedPort {
 public:
  ReservedPort() {
    socklen_t size = sizeof address_;
    address_.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    auto* const address = reinterpret_cast<sockaddr*>(&address_);
    if (bind(socket_, address, size) != 0 || getsockname(socket_, address, &size) != 0)
      throw std::runtime_error("no port");
  }
  ReservedPort(const ReservedPort&) = delete;
  ReservedPort& operator=(const ReservedPort&) = delete;
  ~ReservedPort() { close(socket_); }
  [[nodiscard]] unsigned number() const { return ntohs(address_.sin_port); }

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address_{.sin_family = AF_INET};
};

/// slurmctld listens on every address or on that of the machine's name, and this one asks for no password.
struct LoopbackOnly {
  std::string address;

  Arguments launcher;
};

std::optional<LoopbackOnly> keep_slurm_on_loopback() {
  const std::string own = run({"sh", "-c", "getent ahostsv4 \"$(uname -n)\""}).out;
  if (own.starts_with("127.")) return LoopbackOnly{own.substr(0, own.find(' '))};
  // Root can give it another name.
  const Arguments as_localhost = {
      "unshare", "--uts", "sh", "-c", "hostname localhost && PATH=$PATH:/usr/sbin exec \"$@\"", "-"};
  if (run(as_localhost + Arguments{"true"}).status == 0) return LoopbackOnly{"127.0.0.1", as_localhost};
  return std::nullopt;
}

/// What the real slurmctld makes of a topology.conf, with ports and a folder of its own.
std::string shown_by_slurm(const LoopbackOnly& loopback, const std::string& conf) {
  const TempDir dir;
  dir.write("topology.conf", conf);
  const ReservedPort no_slurmd;
  const unsigned port = ReservedPort().number();
  std::string settings = fmt::format(
      "ClusterName=test\nSlurmctldHost=localhost({4})\nCommunicationParameters=NoCtldInAddrAny,NoInAddrAny\n"
      "SlurmctldPort={0}\nSlurmdPort={1}\nAuthType=auth/none\nCredType=cred/none\nSlurmUser={2}\nMailProg=/bin/true\n"
      "StateSaveLocation={3}\nSlurmctldPidFile={3}/pid\nTopologyPlugin=topology/tree\nPartitionName=all Nodes=ALL\n",
      port, no_slurmd.number(), trim(run({"id", "-un"}).out), dir.path(), loopback.address);
  for (const std::string& node : nodes_in(conf)) settings += "NodeName=" + node + " NodeAddr=127.0.0.1 State=DOWN\n";
  const RunOptions options{.directory = dir.path(), .environment = {"SLURM_CONF=" + dir.write("slurm.conf", settings)}};
  Process daemon(loopback.launcher + Arguments{"slurmctld", "-D", "-i"}, options);
  daemon.wait_until([&] { return daemon.outcome().err.find("Running as primary") != std::string::npos; });
  const Outcome shown = run({"scontrol", "show", "topology"}, options);
  EXPECT_EQ(count_of(shown.out, "SwitchName="), count_of(conf, "SwitchName=")) << shown << daemon.outcome();
  EXPECT_THAT(daemon.outcome().err, testing::Not(testing::ContainsRegex("(error|warning|WARNING)[^\n]*[Ss]witch")));
  return shown.out;
}

TEST(SlurmExport, IsAcceptedBySlurmctld) {
  if (!is_installed("slurmctld") || !is_installed("scontrol")) GTEST_SKIP() << "Slurm is not installed";
  const std::optional<LoopbackOnly> loopback = keep_slurm_on_loopback();
  if (!loopback) GTEST_SKIP() << "slurmctld would listen on this machine's network";
  const auto shown = [&](const std::string& topology) {
    return shown_by_slurm(*loopback, exported({"slurm", "-"}, topology));
  };
  EXPECT_THAT(shown(gen_text("tree --radix 4 --levels 3")),
              testing::ContainsRegex(R"(Level=2 .*Nodes=node\[00000-00015\])"));
  EXPECT_THAT(shown(gen_text("ragged --leaves 6")), HasSubstr("SwitchName=spine0-hosts Level=0"));
  if (!std::filesystem::exists(real_path(""))) return;
  EXPECT_THAT(shown(read_file(real_path("ibnetdiscover/selene-compute.txt"))),
              testing::ContainsRegex("Level=2 .*luna-"));
}

TEST(RanksExport, FollowsTheOrderOfTheTables) {
  const TempDir dir;
  const std::string topology = gen_text("tree --radix 6");
  ASSERT_EQ(run_ibweave({"route", "-", "-o", dir.path()}, {.input = topology}).status, 0);
  const std::string order = std::regex_replace(dir.read("opensm-ftree-ca-order.dump"), std::regex("0x.*\t| HCA-1"), "");
  EXPECT_EQ(exported({"ranks", "-", dir.path()}, topology), order);
  EXPECT_EQ(exported({"ranks", "-", dir.path(), "--hosts", "node[00010-00017]"}, topology),
            std::regex_replace(order, std::regex("node0000.\n"), ""));
}

TEST(RootsExport, ListsTheTopOfATreeAndRefusesATorus) {
  const std::string topology = gen_text("tree --radix 6 --levels 3 --fail-cables 3");
  const Fabric fabric = fabric_of(topology);
  std::string cores;
  for (const SwitchId id : fabric.switches()) {
    if (fabric.node(id).description.starts_with("core")) cores += to_string(fabric.node(id).guid) + "\n";
  }
  EXPECT_EQ(exported({"roots", "-"}, topology), cores);
  EXPECT_EQ(run_ibweave({"export", "roots", "-"}, {.input = gen_text("torus 5x5")}).status, 1);
}

TEST(GraphExports, KeepDescriptionsAsText) {
  const std::string topology = with_hostile_host(gen_text("tree --radix 4"));
  const std::string parse = "import sys, xml.etree.ElementTree as t; print(*t.parse(sys.stdin).getroot().itertext())";
  const std::string graphml = exported({"graphml", "-"}, topology);
  EXPECT_EQ(count_of(graphml, "<edge "), 16);
  EXPECT_EQ(count_of(exported({"graphml", "-", "--switches"}, topology), "<edge "), 8);
  EXPECT_THAT(run({"python3", "-c", parse}, {.input = graphml}).out, HasSubstr(kHostile));
  if (!is_installed("dot")) GTEST_SKIP() << "Graphviz is not installed";
  const Outcome svg = run({"dot", "-Tsvg"}, {.input = exported({"dot", "-"}, topology)});
  EXPECT_EQ(count_of(svg.out, "class=\"edge\""), 16) << svg;
  EXPECT_THAT(run({"python3", "-c", parse}, {.input = svg.out}).out, HasSubstr(kHostile));
}

}  // namespace
}  // namespace ibweave::test
