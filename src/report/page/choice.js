// The one thing that is chosen: a switch, an adapter, a cable, a case of a finding, or the credit loop.
/* global adapters, addButton, bringIntoView, currentRouting, drawFabric, findings, highlight, loopHops, openGroups,
   showPanel, showStage, switches, switchesAt, titleOf, zoomTo */
/* exported CREDIT_LOOP, addChoice, choose, chosen, itemWithKey, keyOf */

const CREDIT_LOOP = {type: 'loop'};
let chosen = null;

function marksOf(item) {
  if (!item || item === CREDIT_LOOP) return [];
  if (item.type === 'finding') return item.marks;
  if (item.type === 'switch') return [[{at: item}]];
  if (item.type === 'cable')
    return [
      [
        {at: item.a, port: item.aPort},
        {at: item.b, port: item.bPort},
      ],
    ];
  return item.home ? [[{at: item.home, port: item.port}]] : [];
}

// How the page's address names it. GUIDs hold for next week's page too.
function keyOf(item) {
  if (item.type === 'cable') return `${item.a.guid}:${item.aPort}`;
  return item.type === 'finding' ? `finding-${item.id}` : (item.guid ?? item.type);
}

function itemWithKey(key) {
  const cases = findings.flatMap(finding => finding.cases.filter(one => one.message));
  const loops = currentRouting()?.loop.length ? [CREDIT_LOOP] : [];
  const [guid, port] = key.toLowerCase().split(':');
  const at = port && switches.find(s => s.guid === guid);
  if (at) return at.ports.get(Number(port))?.cable ?? at.adapters.get(Number(port));
  return [...loops, ...switches, ...adapters, ...cases].find(item => keyOf(item) === key.toLowerCase());
}

// The drawing goes there, unless it `isInSight` under the user's hand. Null chooses nothing.
function choose(item, {isInSight = false, scrolls = true} = {}) {
  if (!item && !chosen) return showPanel();
  chosen = item;
  const marks = marksOf(item);
  Object.assign(highlight, {marks, chosenSwitch: item?.type === 'switch' ? item : null, isLoop: item === CREDIT_LOOP});
  const some = highlight.isLoop ? loopHops(currentRouting()).flat() : switchesAt(marks);
  if (!isInSight && new Set(some).size === 1) openGroups.add(some[0].group);
  drawFabric();
  showPanel();
  if (isInSight || !item) return bringIntoView(some);
  if (scrolls) showStage();
  zoomTo(some);
}

const addChoice = (parent, item, text = titleOf(item)) => addButton(parent, text, () => choose(item));
