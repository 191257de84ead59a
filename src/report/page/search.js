// Which switches, hosts and cables a text means, and the search box above the drawing.
/* global adapters, add, byId, cables, choose, data, errorsOf, loadOf, number, ordered, placeText, portText, routings,
   titleOf */
/* exported matcherFor, wireFinder */

// The ports that an item has, each with the names of its node.
function endsOf(item) {
  if (item.type === 'cable')
    return [
      [item.a, item.aPort],
      [item.b, item.bPort],
    ];
  if (item.type === 'switch') return [];
  return [[item, item.ownPort], ...(item.home ? [[item.home, item.port]] : [])];
}

const nodesOf = item => (item.type === 'switch' ? [item] : endsOf(item).map(([node]) => node));

function cellsOf(item) {
  if (item.type === 'switch') return [item.lid, placeText(item), item.group.title];
  const ports = endsOf(item).map(([node, port]) => portText(node, port));
  const loads = item.type === 'cable' ? [...routings, data.model].map(routing => loadOf(item, routing)) : [item.lid];
  return [...ports, item.link, errorsOf(item)?.text, ...loads, ...loads.map(number)];
}

const lowerNames = node => (node.lowerNames ??= `${node.name} ${node.label}`.toLowerCase());
// Without the GUIDs that stand in for names, or every short number would be found in one.
const wordsOf = item =>
  (item.words ??= [...nodesOf(item).map(lowerNames), ...cellsOf(item)]
    .join(' ')
    .toLowerCase()
    .replace(/0x[0-9a-f]{16}/g, ''));

// A GUID may lack its 0x or its first zeros, or have colons as ibstat's GIDs do.
function guidDigitsIn(word) {
  const digits = word.replace(/^(0x|[sh]-)/, '').replaceAll(':', '');
  const isGuid = /^[0-9a-f]*$/.test(digits) && (word.startsWith('0x') || digits.length >= 6);
  return isGuid ? digits : null;
}

const hasGuid = (node, digits) =>
  digits !== null && (node.guid.includes(digits) || Boolean(node.nodeGuid?.includes(digits)));

// Whether the name is there and no digit follows, so that leaf1 is not leaf12.
const endsAName = (names, word) =>
  names
    .split(word)
    .slice(1)
    .some(rest => !/^\d/.test(rest));

function portTest(name, port) {
  const digits = guidDigitsIn(name);
  const isNamed = node => !name || endsAName(lowerNames(node), name) || hasGuid(node, digits);
  const isPort = (node, its) =>
    portText(node, its)
      .toLowerCase()
      .split(/[ ()]+/)
      .includes(port);
  return item => endsOf(item).some(([node, its]) => isPort(node, its) && isNamed(node));
}

// An item must have every word. "NAME port 7" is one end of it, and "LID 7" its LID. So a cable can be pasted as lint
// or trace prints it.
function matcherFor(query) {
  const words = query
    .toLowerCase()
    .replace(/["()]|,(?=\s|$)/g, ' ')
    .split(/\s+/)
    .filter(Boolean);
  const tests = [];
  words.forEach((word, i) => {
    const [before = '', after] = [words[i - 1], words[i + 1]];
    const digits = guidDigitsIn(word);
    if (['port', 'lid'].includes(before) || (i > 0 && ['to', '->', '\u2192'].includes(word))) return;
    if (word === 'port' && after) tests.push(portTest(['to', '->'].includes(before) ? '' : before, after));
    else if (word === 'lid' && after)
      tests.push(item => Number(after) >= item.lid && Number(after) < item.lid + item.lidCount);
    else if (word !== 'port' || i === 0)
      tests.push(item => wordsOf(item).includes(word) || nodesOf(item).some(node => hasGuid(node, digits)));
  });
  return item => tests.every(test => test(item));
}

// First what is called just so, then what has it in its own name, and then the rest.
function bestMatches(query) {
  const text = query.trim().toLowerCase();
  const digits = guidDigitsIn(text);
  const rankOf = item => {
    if (item.type === 'cable') return 3;
    if ([item.label, item.name, item.name.split(' ')[0], `${item.lid}`].some(name => name.toLowerCase() === text))
      return 0;
    return lowerNames(item).includes(text) || hasGuid(item, digits) ? 1 : 2;
  };
  const ranks = [[], [], [], []];
  for (const item of [...ordered, ...adapters, ...cables].filter(matcherFor(query))) ranks[rankOf(item)].push(item);
  return ranks.flat();
}

const finder = {matches: [], active: 0};

function showActiveMatch() {
  [...byId('matches').querySelectorAll('[role=option]')].forEach((option, i) => {
    option.setAttribute('aria-selected', i === finder.active);
    if (i === finder.active) byId('find').setAttribute('aria-activedescendant', option.id);
  });
}

function listMatches(isShown) {
  const MOST = 10;
  const all = isShown ? bestMatches(byId('find').value) : [];
  const list = Object.assign(byId('matches'), {hidden: !isShown});
  Object.assign(finder, {matches: all.slice(0, MOST), active: 0});
  byId('find').setAttribute('aria-expanded', isShown);
  list.replaceChildren();
  finder.matches.forEach((item, i) => {
    const option = Object.assign(add(list, 'li', titleOf(item)), {id: `match-${i}`, onclick: () => takeMatch(item)});
    option.setAttribute('role', 'option');
    add(option, 'small', item.type === 'cable' ? 'cable' : `${item.type} ${item.guid}`, 'quiet');
  });
  if (all.length > MOST || !all.length)
    add(list, 'li', all.length ? `and ${number(all.length - MOST)} more; Look up lists them` : 'No match', 'quiet');
  showActiveMatch();
}

function takeMatch(item) {
  listMatches(false);
  choose(item);
}

function onFinderKey(event) {
  const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
  const count = finder.matches.length;
  if (event.key === 'Escape') listMatches(false);
  if (!step && event.key !== 'Enter') return;
  event.preventDefault();
  if (!count) return listMatches(byId('find').value.trim() !== '');
  if (!step) return takeMatch(finder.matches[finder.active]);
  finder.active = (finder.active + step + count) % count;
  showActiveMatch();
}

function wireFinder() {
  const renew = () => listMatches(byId('find').value.trim() !== '');
  Object.assign(byId('find'), {
    oninput: renew,
    onfocus: renew,
    onblur: () => listMatches(false),
    onkeydown: onFinderKey,
  });
  byId('matches').onmousedown = event => event.preventDefault(); // or the list would close before the click
}
