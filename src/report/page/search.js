// Which switches, hosts and cables a text means, and the search box above the drawing.
/* global adapters, add, byId, choose, data, endsOf, errorsOf, findings, freePorts, hottestCables, loadOf, number,
   ordered, placeText, portText, routings, titleOf */
/* exported matcherFor, wireFinder */

const nodesOf = item => (item.type === 'switch' ? [item] : endsOf(item).map(([node]) => node));

function cellsOf(item) {
  if (item.type === 'switch') return [item.lid, placeText(item)];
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

// A GUID may lack its 0x or its first zeros, or be the end of a GID.
function guidDigitsIn(word) {
  const digits = word
    .replace(/^(0x|[sh]-)/, '')
    .replaceAll(':', '')
    .slice(-16);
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

// A switch stands for its free ports, which have no cable to be found.
const portsOf = item => (item.type === 'switch' ? freePorts(item).map(port => [item, port]) : endsOf(item));

function portTest(name, port) {
  const digits = guidDigitsIn(name);
  const isNamed = node => !name || endsAName(lowerNames(node), name) || hasGuid(node, digits);
  const isPort = (node, its) =>
    portText(node, its)
      .toLowerCase()
      .split(/[ ()]+/)
      .includes(port);
  return item => nodesOf(item).some(isNamed) && portsOf(item).some(([node, its]) => isPort(node, its) && isNamed(node));
}

// A number must be a whole one, or 87 would be in every MQM8700.
function wordTest(word) {
  const digits = guidDigitsIn(word);
  const whole = /^[\d,]+$/.test(word) && new RegExp(`(?<!\\d,?)0*${word}(?!,?\\d)`);
  return item =>
    (whole ? whole.test(wordsOf(item)) : wordsOf(item).includes(word)) ||
    nodesOf(item).some(node => hasGuid(node, digits));
}

const placeTest = place => item =>
  nodesOf(item).some(node => node.type === 'switch' && placeText(node).toLowerCase().split(', ').includes(place));

// What a word means together with the number after it.
function phraseTest(before, word, after) {
  if (!/\d/.test(after)) return null;
  if (word === 'port') return portTest(before, after);
  if (word === 'lid') return item => Number(after) >= item.lid && Number(after) < item.lid + item.lidCount;
  if (!['pod', 'plane', 'group', 'level'].includes(word)) return null;
  const isThere = placeTest(`${word} ${after}`);
  return item => isThere(item) || nodesOf(item).some(node => endsAName(lowerNames(node), `${word} ${after}`));
}

// Without what lint and trace print around a cable, and with NODE:PORT spelled out.
const wordsIn = query =>
  query
    .toLowerCase()
    .replace(/( port \S*\d.* port [^\s:,]*\d).*/, '$1')
    .replace(/["()]|[,:](?=\s|$)/g, ' ')
    .replace(/ (to|->|\u2192) /g, '  ')
    .split(/\s+/)
    .flatMap(word =>
      guidDigitsIn(word)?.length === 16 && !word.startsWith('0x')
        ? word
        : word.replace(/(?<=.):(?=[\d/]+$)/, ' port ').split(' '),
    )
    .filter(Boolean);

// An item must have every word.
function matcherFor(query) {
  const words = wordsIn(query);
  const tests = [];
  for (let i = 0; i < words.length; ++i) {
    const phrase = phraseTest(words[i - 1] ?? '', words[i], words[i + 1] ?? '');
    const isUnfinished = words[i] === 'port' && i > 0 && i + 1 === words.length;
    if (!isUnfinished) tests.push(phrase ?? wordTest(words[i]));
    if (phrase) ++i;
  }
  return item => tests.every(test => test(item));
}

// First what is called just so, then what has it in its own name, then the rest, and last the findings that say it.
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
  for (const item of [...ordered, ...adapters, ...hottestCables()].filter(matcherFor(query)))
    ranks[rankOf(item)].push(item);
  const cases = findings.flatMap(finding => finding.cases.filter(one => one.message?.toLowerCase().includes(text)));
  return [...ranks.flat(), ...cases];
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
    add(option, 'small', `${item.type} ${item.guid ?? ''}`, 'quiet');
  });
  if (all.length > MOST || !all.length)
    add(list, 'li', all.length ? `and ${number(all.length - MOST)} more; add a word to see them` : 'No match', 'quiet');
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
