// A fabric in the files of Slurm, MPI, OpenSM, Graphviz and graph libraries.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/text/text_sink.h"
#include "support/error.h"
#include "topology/places.h"

namespace ibweave::formats {

/// "node[001-016,020],store1", in rising order. The names must be free of brackets and commas.
std::string compress_host_list(const std::vector<std::string>& names);

enum class SlurmSyntax : std::uint8_t { kConf, kYaml };

/// Slurm's topology.conf or topology.yaml for the hosts of these ports, each once.
void write_slurm_tree(const Fabric& fabric, std::span<const EndpointId> ports, SlurmSyntax syntax, Warnings& warnings,
                      const TextSink& out);
void write_slurm_blocks(const Fabric& fabric, std::span<const EndpointId> ports, SlurmSyntax syntax, Warnings& warnings,
                        const TextSink& out);

/// An MPI host file: the host of each of these ports, once.
void write_host_file(const Fabric& fabric, std::span<const EndpointId> order, Warnings& warnings, const TextSink& out);

void write_dot(const Fabric& fabric, const topology::Places& places, bool with_hosts, const TextSink& out);
void write_graphml(const Fabric& fabric, const topology::Places& places, bool with_hosts, const TextSink& out);

}  // namespace ibweave::formats
