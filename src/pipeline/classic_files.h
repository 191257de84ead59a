// OpenSM's files that steer the classic engines. auto reads some of them too.
#pragma once

#include <string>
#include <vector>

#include "engines/classic/options.h"
#include "support/error.h"

namespace ibweave::pipeline {

/// An empty path means that there is no such file.
struct ClassicFiles {
  std::string roots;            ///< -a
  std::string compute_ports;    ///< -u
  std::string io_ports;         ///< -G
  std::string routing_order;    ///< -X
  std::string port_order;       ///< -O
  std::string hop_weights;      ///< -w
  std::string uncounted_ports;  ///< -i
  std::string switch_ids;       ///< -m
  std::string port_groups;      ///< pgrp_policy_file, for the names in `roots`

  bool operator==(const ClassicFiles&) const = default;
};

/// Equipment comes and goes, so a GUID that the fabric lacks is only a warning. A malformed line, which OpenSM would
/// drop or stop at, is an InputError; so is a list of roots or compute ports that names nothing in the fabric.
void read_classic_files(const Fabric& fabric, const ClassicFiles& files, engines::ClassicOptions& options,
                        Warnings& warnings);

/// The hosts of a file for -u or -G, in its order and each once; none for an empty path. It must name some host.
std::vector<EndpointId> read_hosts(const Fabric& fabric, const std::string& path, Warnings& warnings);

struct PortGroupFile {
  std::string path;
  /// There is one, but not here, and the roots are only hints: the lines that need it are dropped with a warning.
  bool is_lost = false;
};

/// The switches of a file of roots, in its order and each once; none for an empty path. A line is a GUID, the name of a
/// port group, or a host list.
std::vector<SwitchId> read_roots(const Fabric& fabric, const std::string& path, const PortGroupFile& port_groups,
                                 Warnings& warnings);

}  // namespace ibweave::pipeline
