// The options of each command's request. Fabrics, tables and the form of the output are left to the caller.
#pragma once

#include "api/check.h"
#include "api/diagnose.h"
#include "api/export.h"
#include "api/flows.h"
#include "api/linktest.h"
#include "api/lint.h"
#include "api/report.h"
#include "api/route.h"
#include "api/score.h"
#include "api/trace.h"
#include "api/update.h"
#include "api/whatif.h"
#include "flags/shared.h"

namespace ibweave::flags {

void declare_request(Flags& flags, api::CheckRequest& request);
void declare_request(Flags& flags, api::DiagnoseRequest& request);
/// Those of its format.
void declare_request(Flags& flags, api::ExportRequest& request);
void declare_request(Flags& flags, api::FlowsRequest& request);
void declare_request(Flags& flags, api::LintRequest& request);
void declare_request(Flags& flags, api::LocateRequest& request);
void declare_request(Flags& flags, api::PlanRequest& request);
void declare_request(Flags& flags, api::ReportRequest& request);
void declare_request(Flags& flags, api::RouteRequest& request);
void declare_request(Flags& flags, api::ScoreRequest& request);
void declare_request(Flags& flags, api::TraceRequest& request);
void declare_request(Flags& flags, api::UpdateRequest& request);
void declare_request(Flags& flags, api::WhatifRequest& request);

}  // namespace ibweave::flags
