// The routes between two nodes, there and back, as `ibweave trace` lists them.
const namesakes = new Map();
for (const {name} of hosts) namesakes.set(name, 1 + (namesakes.get(name) ?? 0));
const choiceOf = host => (namesakes.get(host.name) > 1 ? `${host.name} (LID ${host.lid})` : host.name);

// All that a text can mean. A host name alone stands for its first adapter.
function findHosts(text) {
  const tidy = name => name?.replaceAll('"', '').replace(/\s+/g, ' ');
  const keys = [
    choiceOf,
    host => host.label,
    host => withoutGuid(host.name),
    host => host.name.split(' ')[0],
    host => host.guid,
    host => host.guid.slice(2),
    host => host.nodeGuid,
  ];
  for (const spelled of [tidy, key => tidy(key)?.toLowerCase()]) {
    for (const keyOf of keys) {
      const found = endpoints.filter(host => spelled(keyOf(host)) === spelled(text));
      const isOneHost = found.every(host => host.type === 'host' && host.name === withoutGuid(host.name));
      if (found.length) return isOneHost ? found.slice(0, 1) : found;
    }
  }
  return [ownerOf(Number(text))].filter(Boolean);
}

// A few at a time: a list of every host makes a browser crawl.
function suggestHosts(input) {
  const text = input.value.trim().toLowerCase();
  input.list.replaceChildren();
  for (const host of hosts.filter(({name}) => name.toLowerCase().includes(text)).slice(0, 30))
    add(input.list, 'option').value = choiceOf(host);
}

// One step for all the switches that a packet may be at after so many hops.
function forkStep(forks) {
  const named = [...forks]
    .slice(0, 4)
    .map(([at, ports]) => `${at.label} port${ports.size > 1 ? 's' : ''} ${runsOf([...ports].sort((a, b) => a - b))}`);
  return (
    named.join('; ') + (forks.size > named.length ? `; and ${counted(forks.size - named.length, 'more switch')}` : '')
  );
}

async function findPath(routing, names) {
  if (!routing || names.includes('')) return {traces: []};
  const meanings = names.map(findHosts),
    ends = meanings.map(found => found[0]),
    vague = meanings.findIndex(found => found.length > 1);
  if (vague >= 0)
    return {refusal: `${number(meanings[vague].length)} nodes are called ${names[vague]}; give a GUID or a LID`};
  if (ends.includes(undefined)) return {refusal: `Nothing is called ${names[ends.indexOf(undefined)]}`};
  if (ends[0] === ends[1]) return {refusal: `Both ends are ${ends[0].label}`};
  if (!routing.routes.lids.length) return {refusal: 'These tables are too large for the page; use ibweave trace'};
  const routes = await (routing.unpacked ??= unpackRoutes(routing.routes).catch(() => null));
  if (!routes) return {refusal: 'This browser cannot unpack the tables; use a newer one, or ibweave trace'};
  const lidsNamed = i => (lidsOf(ends[i]).includes(Number(names[i])) ? [Number(names[i])] : lidsOf(ends[i]));
  const [there, back] = [0, 1].map(i => lidsNamed(1 - i).map(lid => tracePath(routes, ends[i], lid)));
  const [a, b] = ends.map(end => (end.type === 'switch' ? end : end.home)),
    areJoined = a || b ? a?.island === b?.island : there[0]?.fate === FATE.arrives;
  return {
    traces: [there[0], back[0], ...there.slice(1), ...back.slice(1)],
    refusal: areJoined ? '' : 'The fabric falls into islands: no cables join these two, so no tables could',
  };
}

function addLinks(parent, trace) {
  const table = add(add(parent, 'div', '', 'scroll'), 'table', '', 'links'),
    top = add(table, 'tr');
  for (const text of ['From', 'Port', 'To', 'Port', 'Link', 'VL']) add(top, 'th', text, text === 'Link' ? 'minor' : '');
  add(top, 'th', 'Routes', 'number');
  for (const {at, port, far, farPort, rate, lane, link} of trace.links) {
    const row = add(table, 'tr');
    for (const [node, itsPort] of [
      [at, port],
      [far, farPort],
    ]) {
      addChoice(add(row, 'td', '', 'name'), node);
      add(row, 'td', portText(node, itsPort));
    }
    add(row, 'td', rate, 'minor');
    add(row, 'td', lane ?? '');
    add(row, 'td', link ? number(loadOut(link, currentRouting())) : '', 'number');
  }
}

function addTrace(parent, trace) {
  const {from, to, lid, sl, fate, where, entry, forks} = trace,
    box = add(parent, 'div', '', 'trace');
  const title = `${from.label} (LID ${from.lid}) to ${to.label} (LID ${lid})`;
  if (!fate) return add(box, 'p', `${title}: the page has no room for this LID; use ibweave trace`, 'caveat');
  addButton(
    box,
    `${title}, SL ${sl}`,
    () => {
      showStage();
      drawTrace(trace, true);
    },
    'link title',
  );
  addLinks(box, trace);
  if (fate !== FATE.arrives) {
    const place = where ? ` at ${entry === undefined ? where.label : `${where.label} port ${entry}`}` : '';
    const [verdict, tone] = isUnproven(fate) ? ['Unproven', 'unproven'] : ['Does not arrive', 'error'];
    return add(box, 'p', `${verdict}: ${fate}${place}`, `ending ${tone}`);
  }
  add(box, 'p', `Arrives after ${counted(trace.links.length, 'link')}`, 'ending safe');
  if (!forks) return;
  add(
    box,
    'p',
    `That is the static one of ${trace.ways < 1e12 ? number(trace.ways) : trace.ways.toPrecision(3)} ways, which all arrive:`,
  );
  const list = add(box, 'ol');
  for (const fork of forks) add(list, 'li', forkStep(fork));
}

function drawTrace(trace, moves) {
  const hops = trace?.fate ? (trace.choices ?? trace.links).filter(hop => hop.link).map(hop => [hop.at, hop.far]) : [];
  const ends = trace?.fate ? [trace.from, ...(trace.fate === FATE.arrives ? [trace.to] : [])] : [];
  const first = trace?.fate && (trace.from.type === 'switch' ? trace.from : trace.from.home);
  const before = highlight.path;
  highlight.path = first && !hops.length ? [[first, first]] : hops;
  highlight.ends = ends.filter(end => end.home);
  if (before.length || highlight.path.length) drawFabric();
  if (moves && highlight.path.length) bringIntoView(highlight.path.flat());
}

let pathRequests = 0;

// The drawing `moves` to a path that is out of sight.
async function showPath(moves = true) {
  const request = ++pathRequests;
  const {traces = [], refusal} = await findPath(
    currentRouting(),
    ['from', 'to'].map(id => byId(id).value.trim()),
  );
  if (request !== pathRequests) return;
  byId('path').replaceChildren();
  if (refusal) add(byId('path'), 'p', refusal, 'caveat');
  const pair = add(byId('path'), 'div', '', 'traces');
  for (const trace of traces.slice(0, 2)) addTrace(pair, trace);
  if (traces.length > 2) {
    const details = add(byId('path'), 'details');
    add(details, 'summary', `${counted(traces.length - 2, 'path')} to their further LIDs`);
    const more = add(details, 'div', '', 'traces');
    for (const trace of traces.slice(2)) addTrace(more, trace);
  }
  drawTrace(traces[0], moves);
}
