"""The types of results. Each attribute is a key of the command's JSON, which the manual describes with the command.

A key that the JSON leaves out is None here, or an empty list.
"""
from html import escape as _escape
from typing import Literal

from ._record import Record, Result

Verdict = Literal["safe", "unsafe", "unproven"]
Severity = Literal["error", "warning", "note"]


class Node(Record):
    """A switch or an adapter. `name` is its description, which need not be unique."""

    guid: str
    name: str
    shared_name: bool | None


class End(Node):
    """A port. `label` is what the front panel says."""

    port: int
    label: str | None


class Endpoint(End):
    """A switch or a host, with its first LID. A host of `Fabric.hosts` has the index of its `switch`."""

    lid: int
    switch: int | None


class Link(Record):
    """A cable, in the direction from its first end to its second."""

    ends: list[End]


class Seconds(Record):
    """How long each step took."""

    read: float | None
    route: float | None
    verify: float | None
    write: float | None
    lag: float | None


class Refusal(Record):
    """Why an engine did not route the fabric."""

    engine: str
    reason: str


class Level(Record):
    """A level of a tree."""

    switches: int
    hosts: int
    cables_up: int


class Island(Record):
    """A connected part of the fabric, and its shape."""

    switches: int
    hosts: int
    shape: str
    description: str
    levels: list[Level]
    sideways_cables: int
    pods: int
    core_planes: int
    rails: int
    missing_cables: int
    oversubscription: float | None
    plane: int | None


class Chassis(Record):
    """The switch chips of one box."""

    name: str
    guid: str | None
    switches: int


class _Counts(Record):
    switches: int
    hosts: int
    ca_ports: int
    router_ports: int
    cables: int
    switch_cables: int
    chassis_cables: int
    oversubscription: float | None
    planes: int
    lmc: int
    ports_without_lid: int
    speeds: dict[str, int]
    islands: list[Island]
    chassis: list[Chassis]


class Info(Result, _Counts):
    """What info() has found."""


class ForwardingLoop(Record):
    """The switches, by GUID, through which the packets for a LID can circle."""

    lid: int
    switches: list[str]


class Transition(Record):
    """Whether every mixture of old and new tables is free of loops."""

    safe: bool
    verdict: Verdict
    traffic: str
    open_questions: list[str]
    forwarding_loop: ForwardingLoop | None
    credit_loop: list[Link]
    text: str | None


class Lag(Record):
    """How far a repair is behind a fresh routing."""

    matters: bool
    ebb: float
    shift_bandwidth: float
    max_routes: float


class Drained(Record):
    """What no route between hosts crosses any more."""

    chassis: list[str]
    switches: list[Node]
    cables: list[Link]


class Group(Record):
    """A multicast group."""

    name: str
    mlid: int
    sl: int
    members: int


class Entry(Node):
    """A switch, and a LID."""

    lid: int


class Route(Result):
    """How tables were made, their verdict, and what was written."""

    engine: str
    verdict: Verdict
    notes: list[str]
    refusals: list[Refusal]
    files: list[str]
    seconds: Seconds
    explanation: list[str]
    lanes: int
    lanes_by: str
    host_pairs: int
    unreachable_host_pairs: int
    disconnected_host_pairs: int
    max_routes: int
    busiest_link: Link | None
    opensm_command: str | None
    open_questions: list[str]
    assumptions: list[str]
    moved_switch: Entry | None
    changed: int | None
    lag: Lag | None
    drained: Drained | None
    transition: Transition | None
    groups: list[Group]


class Packet(Record):
    """A packet that shows a fault. A multicast packet has no ends."""

    from_: Node | None
    to: Node | None
    lid: int


class Choice(Record):
    """The port that an adaptive switch may take."""

    switch: Node
    port: int


class Fault(Record):
    """Where and why some pairs do not arrive."""

    cause: str
    switch: Node
    port: int | None
    pairs: int
    example: Packet
    choices: list[Choice]


class LoopLink(Link):
    """A link of a credit loop."""

    lane: int
    example: Packet
    choices: list[Choice]


class MulticastFault(Record):
    """Where and why a group's packets go wrong."""

    cause: str
    switch: Node
    lid: int


class OddGroup(Record):
    """An adaptive port group that looks wrong."""

    kind: str
    switch: Node
    group: int
    groups: int
    ports: list[int]
    lid: int | None


class Scope(Record):
    """The verdict on one kind of traffic, in ordered pairs."""

    verdict: Verdict
    pairs: int
    unreachable: int
    unproven: int
    disconnected: int
    credit_loop: bool


class Scopes(Record):
    """The kinds of traffic, each of which includes those before it."""

    between_hosts: Scope
    with_host_to_switch: Scope
    all: Scope


class Check(Result):
    """What check() has found."""

    verdict: Verdict
    host_pairs: int
    unreachable_host_pairs: int
    disconnected_host_pairs: int
    credit_loop: bool
    lanes: int
    multicast_groups: int
    traffic: Scopes
    faults: list[Fault]
    loop: list[LoopLink]
    multicast_faults: list[MulticastFault]
    adaptive: bool
    odd_groups: list[OddGroup]
    gaps: list[str]
    missing_hosts: list[str]
    verdict_on_sl0: Verdict
    asymmetric_sl_pairs: int
    seconds: Seconds
    open_questions: list[str]
    assumptions: list[str]


class Pattern(Record):
    """The share of line rate that a traffic pattern gets, and the most flows on one link."""

    bandwidth: float
    weighted_bandwidth: float
    worst: float
    sampled: bool


class GivenTraffic(Record):
    """How the given traffic fares."""

    bandwidth: float
    max_load: float
    busiest_link: Link | None


class Bin(Record):
    """A bar of the histogram of loads."""

    up_to_routes: int
    links: int


class LoadedLink(Link):
    """A link and the routes on it."""

    routes: float
    weighted_routes: float


class Routing(Record):
    """The figures of one set of tables."""

    name: str
    kind: str
    ebb: float
    weighted_ebb: float
    max_routes: float
    weighted_max_routes: float
    mean_hops: float
    max_hops: int
    stretch: float
    unreachable_host_pairs: int
    idle_links: int
    shift: Pattern
    ring: Pattern
    recursive_doubling: Pattern
    rail_all_to_all: Pattern | None
    rail_ring: Pattern | None
    change_percent: dict[str, float | None]
    histogram: list[Bin]
    busiest_links: list[LoadedLink]
    verdict: Verdict | None
    lanes: int | None
    open_questions: list[str]
    assumptions: list[str]
    traffic: GivenTraffic | None
    seconds: Seconds | None


class _Scores(Record):
    hosts: int
    lower_bound: int
    weighted_lower_bound: float
    adaptive_lower_bound: float
    routings: list[Routing]
    refusals: list[Refusal]


class Score(Result, _Scores):
    """What score() has found."""


class Design(_Counts, _Scores):
    """One of several fabrics, with the keys of both info() and score()."""

    name: str


class Comparison(Result):
    """What compare() has found."""

    fabrics: list[Design]


class Hop(Link):
    """A link on a packet's way, with its rate and the packet's virtual lane."""

    link: str
    vl: int | None


class Fork(Record):
    """The ports by which a switch may pass a packet on."""

    switch: Node
    ports: list[int]


class TracedPath(Record):
    """The way of one packet."""

    from_: Endpoint
    to: Endpoint
    sl: int
    arrives: bool
    cause: str | None
    links: list[Hop]
    ways: float | None
    choices: list[list[Fork]]


class Trace(Result):
    """What trace() has found: the paths there, and then those back."""

    paths: list[TracedPath]


class Flow(Record):
    """A sender and a receiver."""

    from_: Endpoint
    to: Endpoint


class SharedLink(Link):
    """A link that several flows take."""

    flows: int
    load: float
    examples: list[Flow]


class Flows(Result):
    """What flows() has found."""

    flows: int
    unreachable_flows: int
    unproven_flows: int
    links_used: int
    links_shared: int
    shared: list[SharedLink]


class ChangedSwitch(Node):
    """A switch whose table differs."""

    entries: int
    blocks: int


class ChangedChoices(Record):
    """An adaptive entry whose ports differ."""

    switch: Node
    lid: int
    before: list[int]
    after: list[int]


class Diff(Result):
    """What diff() has found."""

    entries: int
    host_entries: int
    unknown_entries: int
    blocks: int
    host_pairs: int
    broken_host_pairs: int
    mended_host_pairs: int
    sl_host_pairs: int
    sl2vl_rows: int
    choice_entries: int
    choices: list[ChangedChoices]
    verdict: Verdict
    assumptions: list[str]
    transition: Transition
    switches: list[ChangedSwitch]


class Stage(Record):
    """What one stage of an update changes."""

    entries: int
    sets_lanes: bool


class Update(Result):
    """What update() has planned and written."""

    stages: int
    hitless: bool
    dropped_entries: int
    paused: list[Entry]
    free_of_loops: bool
    interrupted_routes: int
    lost_routes: int
    traffic: str
    new_tables: Verdict
    changes: list[Stage]
    changes_sls: bool
    drained: Drained
    folders: list[str]
    opensm_commands: list[str]
    open_questions: list[str]
    assumptions: list[str]


class Place(Record):
    """A port or a node of a finding. One that is known only from a plan has no GUID."""

    guid: str | None
    port: int | None
    name: str
    label: str | None


class Case(Record):
    """One case of a finding."""

    message: str
    fix: str
    ends: list[Place]
    other_ends: list[Place]
    hosts: list[str]
    planned_at: str | None


class Cause(Record):
    """What explains all the cases of a finding."""

    kind: str
    message: str
    fix: str


class Finding(Case):
    """The first case of a finding, and any `more`."""

    kind: str
    severity: Severity
    cause: Cause | None
    more: list[Case]


class LintTotals(Record):
    """The findings by severity, and their cases by kind."""

    errors: int
    warnings: int
    notes: int
    cases: dict[str, int]
    accepted: int
    accepted_but_gone: int


class PlanTotals(Record):
    """How the cables compare with the plan."""

    cables: int
    matched: int
    missing: int
    mismatched: int
    unplanned: int


class Lint(Result):
    """What lint() has found."""

    findings: list[Finding]
    totals: LintTotals
    plan: PlanTotals | None

    @property
    def prometheus(self) -> str:
        """The metrics of `lint --prometheus`."""
        return self._text


class Evidence(Record):
    """A reason to suspect a cable."""

    kind: str
    message: str


class Suspect(Link):
    """A cable that may slow the job down."""

    evidence: list[Evidence]
    flows: float
    score: float


class TightLink(Link):
    """A link, and how long it needs for the job's flows where a host needs 1."""

    pressure: float


class Diagnosis(Result):
    """What diagnose() has found."""

    hosts: int
    flows: int
    unreachable_flows: int
    unproven_flows: int
    links_used: int
    links_with_counters: int
    tightest_link: TightLink | None
    suspects: list[Suspect]
    test_command: str | None


class UnevenLink(Link):
    """A link that even spreading overloads."""

    weighted_routes: float
    even_routes: float


class Uneven(Record):
    """The links that even spreading overloads while others have room."""

    links_above: int
    links: list[UnevenLink]


class Impact(Record):
    """The state of the fabric before or after a failure."""

    verdict: str
    hosts_lost: int
    ebb: float
    max_routes: float
    changed: int
    uneven: Uneven | None
    notes: list[str]
    transition: Transition | None
    open_questions: list[str]
    assumptions: list[str]


class Failure(Impact):
    """One failure of a series: a `switch`, a cable's `ends`, or a `count` of random parts."""

    index: int
    switch: Node | None
    ends: list[End]
    count: int | None


class Spread(Record):
    """A figure over several failures."""

    min: float
    mean: float
    max: float


class Statistics(Record):
    """Several failures together. In `points`, all have the same `count` of parts."""

    count: int | None
    failures: int
    not_safe: int | None
    losing_hosts: int
    hosts_lost: Spread | None
    ebb: Spread | None
    max_routes: Spread | None
    changed: Spread | None


class Series(Record):
    """Which series of failures this is, or is a shard of."""

    mode: str
    failures: int
    id: str
    options: str | None
    shard: int | None
    shards: int | None


class Whatif(Result):
    """What whatif() has found."""

    engine: str
    notes: list[str]
    before: Impact
    after: Impact | None
    lost_hosts: list[End]
    sweep: Series | None
    failures: list[Failure]
    totals: Statistics | None
    points: list[Statistics]


class DrawnRouting(Record):
    """The verdict on tables that a report shows."""

    name: str
    verdict: Verdict
    open_questions: list[str]
    assumptions: list[str]


class Report(Result):
    """The page that report() has made. A notebook shows it."""

    file: str
    routings: list[DrawnRouting]
    lint_errors: int
    lint_warnings: int

    @property
    def html(self) -> str:
        """The whole page."""
        return self._text

    def _repr_html_(self) -> str:
        return (f'<iframe sandbox="allow-scripts" style="width:100%;height:800px;border:0" '
                f'srcdoc="{_escape(self._text)}"></iframe>')


class UntestableLink(Link):
    """A link that no flow can load."""

    cause: str
    remedy: str


class StaticFlows(Record):
    """Whether a test's flows keep to the static ports of adaptive switches."""

    flows_stay_static: bool
    static_sl: int | None
    text: str


class LinktestPlan(Result):
    """What linktest_plan() has planned."""

    stages: int
    cover_stages: int
    lower_bound: int
    flows: int
    links: int
    broken_routes: int
    untestable: int
    untestable_links: list[UntestableLink]
    alike: list[list[Link]]
    adaptive: StaticFlows | None


class PlannedFlow(Record):
    """A flow of a link test, with what is known of its result."""

    stage: int
    from_lid: int
    to_lid: int
    gbps: float | None
    round: int | None
    cause: str | None
    missed_rounds: int | None


class SlowCable(Link):
    """A cable that explains slow flows. Those of one `group` cannot be told apart."""

    both_directions: bool
    host: bool
    group: int
    expected_gbps: float
    rounds: list[int]
    slow_flows: list[PlannedFlow]


class LinktestFindings(Result):
    """What linktest_locate() has found."""

    flows: int
    measured: int
    rounds: int
    results: int
    slow: int
    efficiency: float
    noise: float
    slow_throughout: bool
    suspects: list[SlowCable]
    hidden_links: list[Link]
    unmeasured_flows: list[PlannedFlow]
    partly_measured_flows: list[PlannedFlow]
    failed_once_flows: list[PlannedFlow]
    unmeasured_links: list[Link]
    unexplained_flows: list[PlannedFlow]
    retest: list[PlannedFlow]
    alike: list[list[Link]]
