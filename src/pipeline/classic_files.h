// OpenSM's files that steer the classic engines.
#pragma once

#include <string>

#include "engines/classic/options.h"
#include "support/error.h"

namespace ibweave {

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
};

/// Equipment comes and goes, so a GUID that the fabric lacks is only a warning. A malformed line, which OpenSM would
/// drop or stop at, is an InputError; so is a list of roots or compute ports that names nothing in the fabric.
void read_classic_files(const Fabric& fabric, const ClassicFiles& files, ClassicOptions& options, Warnings& warnings);

}  // namespace ibweave
