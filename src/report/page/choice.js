// The one thing that is chosen: a switch, an adapter, a cable, a case of a finding, or the credit loop.
/* global adapters, addButton, bringIntoView, byId, currentRouting, drawFabric, endsOf, findings, highlight, loopHops,
   openGroups, showPanel, showStage, switches, switchesAt, titleOf, zoomTo */
/* exported CREDIT_LOOP, addChoice, choose, chosen, itemWithKey, keyOf, leavePanel */

const CREDIT_LOOP = {type: 'loop'};
let chosen = null;
let wayBack = null;

function marksOf(item) {
  if (!item || item === CREDIT_LOOP) return [];
  if (item.type === 'finding') return item.marks;
  if (item.type === 'switch') return [[{at: item}]];
  const ends = endsOf(item).filter(([node]) => node.type === 'switch');
  return ends.length ? [ends.map(([at, port]) => ({at, port}))] : [];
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

// The keyboard follows to the panel, and Escape there leads back.
function addChoice(parent, item, text = titleOf(item)) {
  const button = addButton(parent, text, event => {
    choose(item);
    if (event.detail > 0 || !button.isConnected) return;
    wayBack = button;
    byId('panel').querySelector('h3').focus({preventScroll: true});
  });
  return button;
}

function leavePanel(event) {
  if (event.key !== 'Escape') return;
  choose(null);
  wayBack?.focus();
  wayBack = null;
}
