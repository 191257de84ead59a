// The way of one packet through the tables of packed_routes.h. It must agree with analysis/trace.cpp, and a test
// compares the two.
/* global DecompressionStream, adapters, switches */
/* exported FATE, endpoints, isUnproven, lidsOf, ownerOf, tracePath, unpackRoutes */

const FATE = {
  arrives: 'arrives',
  deadEnd: 'dead end',
  deadPort: 'dead port',
  loop: 'forwarding loop',
  wrongDestination: 'wrong destination',
  dropped: 'dropped on lane 15',
  unknownEntry: 'entry missing from the dump',
  unknownLane: 'SL2VL row missing',
};
const isUnproven = fate => fate === FATE.unknownEntry || fate === FATE.unknownLane;
const NO_ENTRY = 255;
const DROP_LANE = 15;

const endpoints = [...adapters, ...switches];
const lidsOf = ({lid, lidCount}) => Array.from({length: lidCount}, (_, i) => lid + i);
const owners = new Map(endpoints.flatMap(owner => lidsOf(owner).map(lid => [lid, owner])));
const ownerOf = lid => owners.get(lid);

async function unpack(text) {
  const binary = atob(text);
  const packed = new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
  return new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream('deflate')));
}

async function unpackRoutes(routes) {
  return {
    ...routes,
    columns: new Map(routes.lids.map((lid, column) => [lid, column])),
    entries: new Uint8Array(await (await unpack(routes.tables)).arrayBuffer()),
    lanes: routes.lanes ? await (await unpack(routes.lanes)).json() : null,
  };
}

// What the switches do with the packets of one path. A packet is {at, wayIn}. A hop has its `fate`, or a `next` packet.
class PathModel {
  constructor(routes, from, lid) {
    const {sls, toClass, fromClass} = routes.lanes ?? {};
    Object.assign(this, routes, {lid, sl: sls ? parseInt(sls[toClass[lid]][fromClass[from.lid]], 16) : 0});
  }

  entryAt(at, layer) {
    return this.entries[(layer * switches.length + at.index) * this.lids.length + this.columns.get(this.lid)];
  }

  groupAt(at) {
    return this.portSets.length ? this.portSets[this.entryAt(at, 1) + 256 * this.entryAt(at, 2)] : [];
  }

  // NaN if the row is missing.
  laneOf({at, wayIn}, port) {
    const rows = this.lanes?.sl2vl[at.index];
    return rows ? parseInt(rows[(wayIn * (at.portCount + 1) + port) * this.lanes.slCount + this.sl], 16) : this.sl;
  }

  send(packet, port) {
    const {at} = packet;
    const [link, adapter] = [at.ports.get(port), at.adapters.get(port)];
    const reaching = node => (node === ownerOf(this.lid) ? FATE.arrives : FATE.wrongDestination);
    if (port === 0) return {at, port, fate: reaching(at)};
    if (!link && !adapter) return {at, port, fate: FATE.deadPort};
    const mapped = this.laneOf(packet, port);
    if (Number.isNaN(mapped)) return {at, port, fate: FATE.unknownLane};
    if (mapped === DROP_LANE) return {at, port, fate: FATE.dropped};
    const lane = mapped % (this.lanes?.dataLanes[at.index][port] || Infinity);
    if (adapter)
      return {at, port, lane, far: adapter, farPort: adapter.ownPort, rate: adapter.link, fate: reaching(adapter)};
    const {far, farPort} = link;
    return {at, port, lane, far, farPort, rate: link.cable.link, link, next: {at: far, wayIn: farPort}};
  }

  forward(packet) {
    const {at} = packet;
    if (this.entryAt(at, 0) !== NO_ENTRY) return this.send(packet, this.entryAt(at, 0));
    return {at, fate: this.lid >= this.unknownFrom[at.index] ? FATE.unknownEntry : FATE.deadEnd};
  }

  // The static port first, and then those of the group but for the way in.
  choices(packet) {
    const others = this.groupAt(packet.at).filter(port => port !== packet.wayIn && port !== this.entryAt(packet.at, 0));
    return [this.forward(packet), ...others.map(port => this.send(packet, port))];
  }

  // Packets with one key have the same choices.
  keyOf({at, wayIn}) {
    const isBarred = this.groupAt(at).includes(wayIn) && wayIn !== this.entryAt(at, 0);
    return isBarred || this.lanes?.sl2vl[at.index] ? `${at.index} ${wayIn}` : `${at.index}`;
  }
}

const endedBy = (way, fate, {at, port}) => ({links: way.filter(hop => hop.far), fate, where: at, entry: port});

function walkStatic(model, start) {
  const way = [];
  for (let packet = start; ; packet = way.at(-1).next) {
    const hop = model.forward(packet);
    if (way.some(earlier => earlier.at === hop.at)) return endedBy(way, FATE.loop, hop);
    way.push(hop);
    if (hop.fate) return endedBy(way, hop.fate, hop);
  }
}

// Depth first. A proven failure outweighs doubt, and of equals the first stands. Null if every choice arrives.
function findWorstChoice(model, start) {
  const way = [];
  const depths = new Map(); // of the packets on the way; -1 once all their choices are tried
  let worst = null;
  const worsen = (last, fate, hop) => {
    if (!worst || (isUnproven(worst.fate) && !isUnproven(fate))) worst = endedBy([...way, last], fate, hop);
  };
  const visit = packet => {
    depths.set(model.keyOf(packet), way.length);
    const hops = model.choices(packet);
    for (const hop of hops.filter(one => one.fate && one.fate !== FATE.arrives)) worsen(hop, hop.fate, hop);
    for (const hop of hops.filter(one => one.next).sort((a, b) => a.port - b.port)) {
      const depth = depths.get(model.keyOf(hop.next));
      if (depth >= 0) worsen(hop, FATE.loop, way[depth] ?? hop);
      if (depth !== undefined) continue;
      way.push(hop);
      visit(hop.next);
      way.pop();
    }
    depths.set(model.keyOf(packet), -1);
  };
  visit(start);
  return worst;
}

// For a packet that arrives by every choice: how many `ways`, the ports of the switches at each hop, and all the hops.
function findForks(model, start) {
  const found = {ways: 0, forks: [], choices: []};
  for (let here = [{...start, ways: 1}]; here.length;) {
    const [fork, next] = [new Map(), new Map()];
    for (const packet of here.sort((a, b) => a.at.index - b.at.index)) {
      for (const hop of model.choices(packet)) {
        fork.set(hop.at, (fork.get(hop.at) ?? new Set()).add(hop.port));
        if (hop.next && !next.has(hop.link)) found.choices.push(hop);
        if (hop.next) next.set(hop.link, {...hop.next, ways: packet.ways + (next.get(hop.link)?.ways ?? 0)});
        else found.ways += packet.ways;
      }
    }
    found.forks.push(fork);
    here = [...next.values()];
  }
  return found.ways > 1 ? found : {};
}

// An adapter without a switch has, as its `port`, the LID of the one that it is cabled to.
function firstLinkOf(from) {
  const far = from.home ?? ownerOf(from.port);
  return far
    ? [{at: from, port: from.ownPort, far, farPort: from.home ? from.port : far.ownPort, rate: from.link}]
    : [];
}

// It has no `fate` if the page lacks the entries for that LID.
function tracePath(routes, from, lid) {
  const model = new PathModel(routes, from, lid);
  const trace = {from, to: ownerOf(lid), lid, sl: model.sl};
  if (!routes.columns.has(lid)) return trace;
  const isSwitch = from.type === 'switch';
  const links = isSwitch ? [] : firstLinkOf(from);
  if (!isSwitch && !from.home)
    return {...trace, links, fate: links[0]?.far === trace.to ? FATE.arrives : FATE.wrongDestination};
  const start = isSwitch ? {at: from, wayIn: 0} : {at: from.home, wayIn: from.port};
  const adapts = routes.portSets.length > 0;
  const end = (adapts && findWorstChoice(model, start)) || {
    ...walkStatic(model, start),
    ...(adapts && findForks(model, start)),
  };
  return {...trace, ...end, links: [...links, ...end.links]};
}
