// What lint has found, with its places in the page's drawing.
#pragma once

#include <vector>

#include "lint/link_errors.h"
#include "lint/lint.h"
#include "report/fabric_data.h"

namespace ibweave::report {

/// One entry for each kind and severity. A case has `marks`: each is the [switch, port] at one or both ends of a cable.
PageJson finding_list(const Fabric& fabric, const std::vector<lint::LintFinding>& findings);

/// [switch, port, trend, text] for each cable at a switch.
PageJson error_list(const Fabric& fabric, const std::vector<lint::LinkErrors>& errors);

}  // namespace ibweave::report
