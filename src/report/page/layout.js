// Where the switches stand in the drawing. A spot is one box: a switch or, folded, one level of a group.
// It has `members`, and as `base` its place `x`, `y` in pixels and the `room` that it may take before any zoom.
const ordered = [...switches].sort((a, b) => byName(a.label, b.label));
const mainIsland = ordered.filter(s => s.island === 0);
const otherIslands = ordered.filter(s => s.island > 0).sort((a, b) => a.island - b.island);
const isTree = mainIsland.some(s => s.level !== null);
const levelCount = 1 + largest(mainIsland, s => s.level ?? 0);
const axisSizes = (mainIsland[0]?.coordinates ?? []).map(
  (_, axis) => 1 + largest(mainIsland, s => s.coordinates[axis]),
);
const isGrid = axisSizes.length > 1;
const MARGIN = 30;
const GUTTER = isTree ? 20 : 0;

// One level of a group, side by side. A folded group still shows its pinned switches one by one.
function lineUp(group, members, pinned, left, width, y) {
  const alone = isOpen(group) ? members : members.filter(s => pinned.has(s)),
    rest = isOpen(group) ? [] : members.filter(s => !pinned.has(s));
  const share = width / (alone.length + (rest.length ? Math.max(2, alone.length / 2) : 0));
  const spots = alone.map((s, i) => ({members: [s], x: left + (i + 0.5) * share, y, room: share}));
  const room = width - alone.length * share;
  return rest.length ? [...spots, {members: rest, isFolded: true, x: left + width - room / 2, y, room}] : spots;
}

// The groups of a band side by side, with a gap between them.
function inBand(band, pinned, width, levelY) {
  const breadthOf = group => {
    const most = largest(group.rows, row => row.length);
    return isOpen(group)
      ? most
      : Math.min(most, 2 + most / 8) + 3 * largest(group.rows, row => row.filter(s => pinned.has(s)).length - 1);
  };
  const total = band.reduce((sum, group) => sum + breadthOf(group), 0),
    gap = band.length > 1 || band[0].title ? Math.min(0.3, total / band.length / 12) + total / 400 / band.length : 0,
    unit = (width - GUTTER - 8) / (total + gap * band.length);
  let end = GUTTER + 4 - (gap * unit) / 2;
  return band.flatMap(group => {
    const left = end + gap * unit;
    end = left + breadthOf(group) * unit;
    return group.rows.flatMap(row => lineUp(group, row, pinned, left, end - left, levelY(row[0].level)));
  });
}

function around(count, x, y, across, down) {
  const room = count > 1 ? 2 * Math.min(across, down) * Math.sin(Math.PI / count) : 2 * across;
  return Array.from({length: count}, (_, i) => ({
    x: x + (count > 1 ? across * Math.sin((2 * Math.PI * i) / count) : 0),
    y: y - (count > 1 ? down * Math.cos((2 * Math.PI * i) / count) : 0),
    room,
  }));
}

// Each group is a small circle on the large one.
function inCircle(pinned, width, height) {
  const clusters = bands[0].flatMap(group => (group.title ? [group.rows[0]] : group.rows[0].map(s => [s])));
  const inset = 2 * MARGIN + (canFold ? Math.min(70, height / clusters.length) : 0),
    down = (height - inset) / 2 - (canFold ? inset / 8 : 0);
  const places = around(clusters.length, width / 2, height / 2, Math.min(width / 2 - inset, 1.6 * down), down);
  return clusters.flatMap((members, i) => {
    const {x, y, room} = places[i],
      {group} = members[0],
      radius = Math.min(0.3 * room, 0.6 * inset);
    if (!group.title) return [{members, ...places[i]}];
    const rest = isOpen(group) ? [] : members.filter(s => !pinned.has(s));
    const ring = around(members.length, x, y, radius, radius).map((place, j) => ({members: [members[j]], ...place}));
    return rest.length
      ? [...ring.filter(spot => pinned.has(spot.members[0])), {members: rest, isFolded: true, x, y, room}]
      : ring;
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
      room: depth
        ? (Math.min(cell[0], 5 * cell[1]) * depth) / deeper.reduce((product, size) => product * size)
        : Math.min(cell[0], 3 * cell[1]) * 0.8,
    };
  });
}

function layOut(width, fullHeight, pinned) {
  const cutRows = otherIslands[0]?.group.rows ?? [],
    cutStep = Math.min(64, fullHeight / 3 / cutRows.length),
    height = fullHeight - (cutRows.length ? 20 + cutStep * cutRows.length : 0),
    tallest = isTree ? Math.min(150, (0.5 * (height - 2 * MARGIN)) / (levelCount - 0.5)) : 0;
  const levelY = level => height - MARGIN - tallest / 2 - (level * (height - 2 * MARGIN - tallest)) / (levelCount - 1);
  const places = !mainIsland.length
    ? []
    : isTree
      ? bands.flatMap(band => inBand(band, pinned, width, levelY))
      : isGrid
        ? inGrid(width, height)
        : inCircle(pinned, width, height);
  const captions = isTree ? Array.from({length: levelCount}, (_, level) => [`Level ${level + 1}`, levelY(level)]) : [];
  cutRows.forEach((row, i) => {
    const y = height + cutStep * (cutRows.length - i - 0.65);
    places.push(...lineUp(row[0].group, row, pinned, GUTTER + 4, width - GUTTER - 8, y));
  });
  const spots = places.map(({members, isFolded, ...base}) => ({members, isFolded, base, group: members[0].group}));
  for (const spot of spots) for (const s of spot.members) s.spot = spot;
  return {spots, captions, width, height: fullHeight, tallest};
}
