// The data of page.cpp, and what all parts of the page share.
// Text from the fabric reaches the page only as textContent, as a property's value, or on a canvas.
const byId = id => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);
const {routings, findings} = data;
for (const routing of routings) routing.caveat = routing.caveat.replaceAll('`', '');
const switches = data.switches.map(
  ([name, label, guid, lid, lidCount, portCount, island, level, pod, coordinates, chassis], index) => ({
    type: 'switch',
    index,
    name,
    label,
    guid,
    lid,
    lidCount,
    portCount,
    island,
    level,
    pod,
    coordinates,
    chassis,
    hosts: 0,
    ports: new Map(),
    adapters: new Map(),
    errors: new Map(),
  }),
);
const adapterOf =
  type =>
  ([name, guid, lid, lidCount, ownPort, home, port, link, nodeGuid], index) => ({
    type,
    index,
    name,
    label: name,
    guid,
    nodeGuid,
    lid,
    lidCount,
    ownPort,
    home: switches[home],
    port,
    link,
  });
const hosts = data.hosts.map(adapterOf('host'));
const adapters = [...hosts, ...data.others.map(adapterOf('node'))];
const cables = data.cables.map(([a, aPort, b, bPort, link], index) => ({
  type: 'cable',
  index,
  a: switches[a],
  aPort,
  b: switches[b],
  bPort,
  link,
}));
for (const host of hosts) if (host.home) ++host.home.hosts;
for (const adapter of adapters) adapter.home?.adapters.set(adapter.port, adapter);
for (const cable of cables) {
  cable.a.ports.set(cable.aPort, {cable, far: cable.b, farPort: cable.bPort, direction: 0});
  cable.b.ports.set(cable.bPort, {cable, far: cable.a, farPort: cable.aPort, direction: 1});
}
for (const [index, port, trend, text] of data.errors ?? []) {
  const link = switches[index].ports.get(port);
  switches[index].errors.set(port, {trend, text});
  link?.far.errors.set(link.farPort, {trend, text});
}
// A mark is the ends that a cable has at switches. A case without a message is only marked.
findings.forEach((finding, rank) =>
  finding.cases.forEach((one, place) =>
    Object.assign(one, {
      type: 'finding',
      id: `${rank}.${place}`,
      finding,
      marks: one.marks.map(ends => ends.map(([index, port]) => ({at: switches[index], port}))),
    }),
  ),
);

const formatter = new Intl.NumberFormat('en', {maximumFractionDigits: 3});
const number = value => formatter.format(value);
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : noun.endsWith('ch') ? 'es' : 's'}`;
const byName = new Intl.Collator('en', {numeric: true}).compare;
const largest = (items, valueOf) => items.reduce((most, item) => Math.max(most, valueOf(item)), 0);

const currentRouting = () => routings[byId('routing').selectedIndex];
const loadOf = (cable, routing) =>
  routing ? Math.max(routing.loads[2 * cable.index], routing.loads[2 * cable.index + 1]) : 0;

const loadOut = (link, routing) => routing.loads[2 * link.cable.index + link.direction];
const loopHops = routing =>
  (routing?.loop ?? []).map(([from, port]) => [switches[from], switches[from].ports.get(port).far]);

function portText(at, port) {
  const label = at.type === 'switch' && data.portLabels[at.index][port];
  return label ? `${port} (${label})` : `${port}`;
}
const endText = (at, port) => `${at.label} port ${portText(at, port)}`;
const placeText = s =>
  [s.group.title, s.level === null ? s.coordinates.join(', ') : `level ${s.level + 1}`].filter(Boolean).join(', ');
const portNumbers = s => Array.from({length: s.portCount}, (_, i) => i + 1);
const isFreePort = (s, port) => !s.ports.has(port) && !s.adapters.has(port);
const freePorts = s => portNumbers(s).filter(port => isFreePort(s, port));
const withoutGuid = name => name.replace(/ 0x[0-9a-f]{16}$/, '');
const madeUpLids = new Set(data.madeUpLids);

function lidText({lid, lidCount}) {
  const text = lidCount > 1 ? `${lid} to ${lid + lidCount - 1}` : `${lid}`;
  return madeUpLids.has(lid) ? `${text} (made up)` : text;
}

// The ports that a cable or an adapter has, as [node, port].
function endsOf(item) {
  if (item.type === 'cable')
    return [
      [item.a, item.aPort],
      [item.b, item.bPort],
    ];
  return [[item, item.ownPort], ...(item.home ? [[item.home, item.port]] : [])];
}

const titleOf = item =>
  item.type === 'cable'
    ? `${endText(item.a, item.aPort)} to ${endText(item.b, item.bPort)}`
    : (item.label ?? item.message);

function add(parent, tag, text = '', className = '') {
  const element = Object.assign(document.createElement(tag), {textContent: text}, className && {className});
  return parent.appendChild(element);
}

const addButton = (parent, text, onclick, className = 'link') =>
  Object.assign(add(parent, 'button', text, className), {onclick});
