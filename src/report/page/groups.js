// The named boxes of the drawing: chassis, pods, planes of cores, and a dragonfly's groups.
// A group has `rows`, its switches by level. Groups that share levels stand side by side in a band. The switches of a
// band that are in no box make one group, which as a rule has no `title`.
/* global axisSizes, byId, byName, data, isGrid, isTree, mainIsland, otherIslands */
/* exported bands, canFold, groupedBy, isOpen, openGroups */

function groupedBy(items, keyOf) {
  const lists = new Map();
  for (const item of items) {
    if (!lists.has(keyOf(item))) lists.set(keyOf(item), []);
    lists.get(keyOf(item)).push(item);
  }
  return [...lists.values()];
}

function makeGroup(members, title) {
  const alongRing = (a, b) => (axisSizes.length === 1 ? a.coordinates[0] - b.coordinates[0] : 0);
  const rows = groupedBy(
    [...members].sort((a, b) => a.level - b.level || alongRing(a, b)),
    s => s.level,
  );
  const group = {title, rows, lowest: rows[0][0].level ?? 0, highest: rows.at(-1)[0].level ?? 0};
  for (const s of members) s.group = group;
  return group;
}

function findChassis() {
  const chips = mainIsland.filter(s => s.chassis !== null);
  return groupedBy(chips, s => s.chassis)
    .filter(members => members.length > 1)
    .map(members => Object.assign(makeGroup(members, data.chassis[members[0].chassis]), {isChassis: true}));
}

// A pod that is alone on its level is no news.
function findPods() {
  const lowestOf = members => members.reduce((lowest, s) => Math.min(lowest, s.level ?? 0), Infinity);
  const pods = groupedBy(
    mainIsland.filter(s => !s.group),
    s => s.pod,
  ).filter(members => members.length > 1);
  const firstOf = members => members.find(s => (s.level ?? 0) === lowestOf(members)).label;
  const counts = {Group: 0, Pod: 0, Plane: 0};
  return groupedBy(pods, lowestOf)
    .filter(peers => peers.length > 1)
    .sort((a, b) => lowestOf(a[0]) - lowestOf(b[0]))
    .flatMap(peers => {
      const noun = !isTree ? 'Group' : lowestOf(peers[0]) === 0 ? 'Pod' : 'Plane';
      return peers
        .map(members => ({members, first: firstOf(members)}))
        .sort((a, b) => byName(a.first, b.first))
        .map(({members}) => makeGroup(members, `${noun} ${++counts[noun]}`));
    });
}

function findBands() {
  const named = isGrid ? [] : [...findChassis(), ...findPods()];
  const bandOf = level =>
    named.some(group => group.lowest < level && level <= group.highest) ? bandOf(level - 1) : level;
  const loose = groupedBy(
    mainIsland.filter(s => !s.group),
    s => bandOf(s.level ?? 0),
  );
  // Beside boxes that fold, they would take all the room.
  const crowdsOthers = members =>
    isTree && members.length > 8 && named.some(group => bandOf(group.lowest) === bandOf(members[0].level));
  const all = [...named, ...loose.map(members => makeGroup(members, crowdsOthers(members) ? 'Others' : ''))];
  const byFirstSwitch = (a, b) => a.lowest - b.lowest || byName(a.rows[0][0].label, b.rows[0][0].label);
  return groupedBy(all.sort(byFirstSwitch), group => bandOf(group.lowest));
}

const bands = findBands();
if (otherIslands.length) Object.assign(makeGroup(otherIslands, 'Cut off from the rest'), {isCutOff: true});

const canFold = bands.flat().some(group => group.title);
const openGroups = new Set();
const isOpen = group => !group.title || group.isCutOff || !byId('fold').checked || openGroups.has(group);
