// Where the switches stand in the drawing. A spot is one box: a switch or, folded, one level of a pod.
// It has `members`, a place `x`, `y` in pixels, and the `room` that it may take.
const ordered = [...switches].sort((a, b) => byName(a.name, b.name));
const mainIsland = ordered.filter(s => s.island === 0);
const otherIslands = ordered.filter(s => s.island > 0).sort((a, b) => a.island - b.island);
const isTree = mainIsland.some(s => s.level !== null);
const levelCount = 1 + largest(mainIsland, s => s.level ?? 0);
const axisSizes = (mainIsland[0]?.coordinates ?? []).map(
  (_, axis) => 1 + largest(mainIsland, s => s.coordinates[axis]),
);
const isGrid = axisSizes.length > 1;
const MARGIN = 30;

// For each level, its switches by pod. Pods are in the order of their first names.
const podsByLevel = (() => {
  const levels = Array.from({length: levelCount}, () => new Map()),
    rank = new Map();
  for (const s of [...mainIsland].sort(
    (a, b) => a.level - b.level || (axisSizes.length === 1 && a.coordinates[0] - b.coordinates[0]),
  )) {
    if (!rank.has(s.pod)) rank.set(s.pod, rank.size);
    const pods = levels[s.level ?? 0];
    (pods.get(s.pod) ?? pods.set(s.pod, []).get(s.pod)).push(s);
  }
  return levels.map(pods => [...pods.values()].sort((a, b) => rank.get(a[0].pod) - rank.get(b[0].pod)));
})();
const canFold = podsByLevel[0].length > 1;
const openPods = new Set();

// Shares out the stretch from 0 to 1, with a gap between pods. Gives each spot its `at` and `share`.
function lineUp(pods) {
  const folded = pod => byId('fold').checked && !openPods.has(pod[0].pod);
  const spots = [],
    gap = pods.length > 1 ? 0.5 : 0;
  let end = 0;
  for (const pod of pods) {
    for (const members of folded(pod) ? [pod] : pod.map(s => [s])) spots.push({members, at: end++ + (1 + gap) / 2});
    end += gap;
  }
  return spots.map(({members, at}) => ({members, at: at / end, share: (members.length > 1 ? 1 + gap : 1) / end}));
}

function inRow(pods, width, y) {
  const left = isTree && width > 600 ? 56 : 0;
  return lineUp(pods).map(({members, at, share}) => ({
    members,
    x: left + at * (width - left),
    y,
    room: share * (width - left),
  }));
}

function inCircle(width, height) {
  const across = Math.min(width / 2 - MARGIN, height * 0.9),
    down = height / 2 - MARGIN,
    spots = lineUp(podsByLevel[0]);
  return spots.map(({members, at, share}) => {
    const angle = 2 * Math.PI * (at - spots[0].at);
    return {
      members,
      x: width / 2 + across * Math.sin(angle),
      y: height / 2 - down * Math.cos(angle),
      room: Math.min(width / 2, 2 * Math.PI * down * share),
    };
  });
}

// Further axes run slantwise within a cell of the first two.
function inGrid(width, height) {
  const [columns, rows, ...deeper] = axisSizes,
    depth = deeper.length ? 0.62 : 0;
  const cell = [(width - 2 * MARGIN) / (columns - 0.4 + depth), (height - 2 * MARGIN - 20) / (rows - 1 + depth)];
  return mainIsland.map(s => {
    const [column, row, ...rest] = s.coordinates;
    const slant =
      depth *
      rest.reduceRight((sum, place, axis) => (sum + place) / deeper[axis], 0) *
      (deeper[0] / (deeper[0] - 1) || 0);
    return {
      members: [s],
      x: MARGIN + (column + 0.25 + slant) * cell[0],
      y: MARGIN + 20 + (row + slant) * cell[1],
      room: depth ? 11 : Math.min(cell[0], 3 * cell[1]) * 0.8,
    };
  });
}

function layOut(width) {
  const height =
    mainIsland.length < 3 && !isTree
      ? 130
      : isTree
        ? Math.min(620, 60 + 150 * levelCount)
        : Math.min(width, mainIsland.length > 30 ? 680 : 420);
  const levelY = level => height - MARGIN - (level * (height - 2 * MARGIN - 24)) / (levelCount - 1);
  const spots = isTree
    ? podsByLevel.flatMap((pods, level) => inRow(pods, width, levelY(level)))
    : isGrid
      ? inGrid(width, height)
      : mainIsland.length < 3
        ? inRow(podsByLevel[0], width, 80)
        : inCircle(width, height);
  const captions = isTree && width > 600 ? podsByLevel.map((_, level) => [`Level ${level + 1}`, levelY(level)]) : [];
  if (otherIslands.length) {
    captions.push(['Cut off from the rest', height + 8]);
    otherIslands.forEach((s, i) =>
      spots.push({
        members: [s],
        x: (width * (i + 0.5)) / otherIslands.length,
        y: height + 44,
        room: width / otherIslands.length,
      }),
    );
  }
  for (const spot of spots) for (const s of spot.members) s.spot = spot;
  return {spots, captions, width, height: height + (otherIslands.length ? 70 : 0)};
}
