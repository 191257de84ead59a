// The route between two hosts, walked through the tables.
const NO_ENTRY = 255;
const namesakes = new Map();
for (const {name} of hosts) namesakes.set(name, 1 + (namesakes.get(name) ?? 0));
const choiceOf = host => (namesakes.get(host.name) > 1 ? `${host.name} (LID ${host.lid})` : host.name);

// A host name alone stands for its first adapter.
function findHost(text) {
  for (const keyOf of [choiceOf, host => host.name.split(' ')[0], host => `${host.lid}`, host => host.guid]) {
    const found = hosts.find(host => keyOf(host) === text);
    if (found) return found;
  }
}

// A few at a time: a list of every host makes a browser crawl.
function suggestHosts(input) {
  const text = input.value.trim().toLowerCase();
  input.list.replaceChildren();
  for (const host of hosts.filter(({name}) => name.toLowerCase().includes(text)).slice(0, 30))
    add(input.list, 'option').value = choiceOf(host);
}

async function unpack(text) {
  const binary = atob(text),
    packed = new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
  return new Uint8Array(
    await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream('deflate'))).arrayBuffer(),
  );
}

// Steps are [text, detail, class]; hops are pairs of switches.
function walk(routing, entries, from, to) {
  const steps = [[from.name]],
    hops = [],
    end = (...step) => ({steps: [...steps, step], hops});
  if (from === to) return {steps, hops};
  if (!from.home) return end('cabled to no switch', '', 'error');
  for (let at = from.home, seen = new Set(); !seen.has(at);) {
    seen.add(at);
    const port = entries[at.index * hosts.length + to.index],
      link = at.ports.get(port);
    if (port === NO_ENTRY) return end(at.label, `has no entry for LID ${to.lid}`, 'error');
    steps.push([
      at.label,
      `port ${port}${link ? `, ${counted(routing.loads[2 * link.cable.index + link.direction], 'route')}` : ''}`,
    ]);
    if (!link)
      return at === to.home && port === to.port
        ? end(to.name)
        : end(`that port does not lead to ${to.name}`, '', 'error');
    hops.push([at, link.far]);
    at = link.far;
  }
  return end('forwarding loop', `back at ${hops.at(-1)[1].label}`, 'error');
}

// The static port, and those of the entry's group but for the way in.
function choicesOf(routing, entries, at, wayIn, to) {
  const size = entries.length / 3,
    place = at.index * hosts.length + to.index;
  const group = routing.portSets[entries[size + place] + 256 * entries[2 * size + place]];
  return new Set([entries[place], ...group.filter(port => port !== wayIn)]);
}

// One step for all the switches that a packet may be at after so many hops.
function forkStep(forks) {
  const named = [...forks].slice(0, 4),
    links = [...forks.values()].reduce((sum, ports) => sum + ports.size, 0);
  const more = forks.size > named.length ? ` and ${number(forks.size - named.length)} more` : '';
  const ports = [...named[0][1]].sort((a, b) => a - b);
  return [
    named.map(([at]) => at.label).join(', ') + more,
    forks.size > 1 ? counted(links, 'link') : `port${links > 1 ? 's' : ''} ${ports.join(', ')}`,
  ];
}

// Every way that adaptive switches allow, hop by hop. No way without a loop takes a link twice.
function walkChoices(routing, entries, from, to) {
  const steps = [[from.name]],
    taken = new Map(),
    end = (...step) => ({steps: [...steps, step], hops: [...taken.values()]});
  let packets = new Map([[from, [from.home, from.port]]]);
  for (let hop = 1; packets.size; ++hop) {
    if (hop > taken.size + 1) return end('forwarding loop', 'by some choices', 'error');
    const forks = new Map(),
      next = new Map();
    for (const [at, wayIn] of packets.values()) {
      for (const port of choicesOf(routing, entries, at, wayIn, to)) {
        const link = at.ports.get(port);
        if (port === NO_ENTRY) return end(at.label, `has no entry for LID ${to.lid}`, 'error');
        if (!link && (at !== to.home || port !== to.port))
          return end(at.label, `may choose port ${port}, which does not lead to ${to.name}`, 'error');
        forks.set(at, (forks.get(at) ?? new Set()).add(port));
        if (!link) continue;
        taken.set(link, [at, link.far]);
        next.set(link, [link.far, link.direction ? link.cable.aPort : link.cable.bPort]);
      }
    }
    if (hop <= 64) steps.push(forkStep(forks));
    packets = next;
  }
  return end(to.name);
}

async function findPath(routing, names) {
  const ends = names.map(findHost),
    refuse = (text, className) => ({steps: [[text, '', className]], hops: []});
  if (!routing || names.includes('')) return {steps: [], hops: []};
  if (ends.includes(undefined)) return refuse(`No host is called ${names[ends.indexOf(undefined)]}`);
  if (!routing.tables) return refuse('These tables are too large for the page; use ibweave trace');
  try {
    const forks = routing.adaptive && ends[0] !== ends[1] && ends[0].home;
    return (forks ? walkChoices : walk)(routing, await (routing.entries ??= unpack(routing.tables)), ...ends);
  } catch {
    return refuse('This browser cannot unpack the tables; use a newer one, or ibweave trace', 'error');
  }
}

let pathRequests = 0;

async function showPath() {
  const request = ++pathRequests;
  const {steps, hops} = await findPath(
    currentRouting(),
    ['from', 'to'].map(id => byId(id).value.trim()),
  );
  if (request !== pathRequests) return;
  byId('path').replaceChildren();
  for (const [text, detail, className] of steps)
    add(add(byId('path'), 'li', text, className), 'small', detail ? ` ${detail}` : '');
  highlight.path = hops;
  drawOverlay();
}
