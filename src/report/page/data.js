// The data of page.cpp, and what all parts of the page share.
// Text from the fabric reaches the page only as textContent, as a property's value, or on a canvas.
const byId = id => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);
const {routings, findings} = data;
const switches = data.switches.map(([name, guid, lid, island, level, pod, coordinates], index) => ({
  index,
  name,
  label: name.replace(/^MF0;([^:]+):.*?( 0x[0-9a-f]{16})?$/, '$1$2'),
  guid,
  lid,
  island,
  level,
  pod,
  coordinates,
  hosts: 0,
  ports: new Map(),
}));
const hosts = data.hosts.map(([name, guid, lid, home, port, link], index) => ({
  index,
  name,
  guid,
  lid,
  home: switches[home],
  port,
  link,
}));
const cables = data.cables.map(([a, aPort, b, bPort, link, aLabel, bLabel], index) => ({
  index,
  a: switches[a],
  aPort,
  aLabel,
  b: switches[b],
  bPort,
  bLabel,
  link,
}));
for (const host of hosts) if (host.home) ++host.home.hosts;
for (const cable of cables) {
  cable.a.ports.set(cable.aPort, {cable, far: cable.b, direction: 0});
  cable.b.ports.set(cable.bPort, {cable, far: cable.a, direction: 1});
}

const formatter = new Intl.NumberFormat('en', {maximumFractionDigits: 3});
const number = value => formatter.format(value);
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : noun.endsWith('ch') ? 'es' : 's'}`;
const byName = new Intl.Collator('en', {numeric: true}).compare;
const largest = (items, valueOf) => items.reduce((most, item) => Math.max(most, valueOf(item)), 0);

const currentRouting = () => routings[byId('routing').selectedIndex];
const loadOf = (cable, routing) =>
  routing ? Math.max(routing.loads[2 * cable.index], routing.loads[2 * cable.index + 1]) : 0;

// One scale for all routings. It reaches at least twice the mean, so that an even load does not look hot.
const meanLoad = ({loads}) => loads.reduce((sum, load) => sum + load, 0) / Math.max(1, loads.filter(Boolean).length);
const fullLoad = Math.max(
  1,
  largest(routings, routing => Math.max(routing.maxRoutes, Math.round(2 * meanLoad(routing)))),
);
const RAMP = [
  [205, 214, 224],
  [140, 182, 222],
  [72, 140, 205],
  [52, 160, 165],
  [228, 196, 60],
  [236, 126, 36],
  [200, 40, 30],
];
const INK = {box: '#2b3a4d', plain: '#a9bccf', loop: '#a416b8', path: '#10161d', error: '#c2261d', warning: '#d9730d'};

function loadColour(share) {
  const at = share * (RAMP.length - 1),
    low = Math.min(Math.floor(at), RAMP.length - 2);
  return `rgb(${RAMP[low].map((value, i) => Math.round(value + (RAMP[low + 1][i] - value) * (at - low)))})`;
}

function add(parent, tag, text = '', className = '') {
  const element = Object.assign(document.createElement(tag), {textContent: text}, className && {className});
  return parent.appendChild(element);
}
