// The fabric on two canvases: cables and boxes below, and what changes with the pointer above.
let scene;
const highlight = {path: [], marks: [], spot: null};

function penOf(id) {
  const canvas = byId(id),
    ratio = devicePixelRatio;
  Object.assign(canvas, {width: scene.width * ratio, height: scene.height * ratio});
  const pen = canvas.getContext('2d');
  pen.scale(ratio, ratio);
  return Object.assign(pen, {font: '12px system-ui, sans-serif', textAlign: 'center', textBaseline: 'middle'});
}

// The control point of the curve between two spots. It bends where a straight line would run through other switches.
function bendOf(a, b) {
  const x = (a.x + b.x) / 2,
    y = (a.y + b.y) / 2,
    length = Math.hypot(a.x - b.x, a.y - b.y);
  const [p, q] = [a.members[0], b.members[0]];
  if (a === b) return [x, y];
  if (a.y === b.y && !isGrid && (isTree || p.island > 0)) return [x, y - Math.min(90, 24 + length / 7)];
  if (!isGrid || p.island > 0 || q.island > 0) return [x, y];
  const steps = largest(
    axisSizes.map((_, axis) => Math.abs(p.coordinates[axis] - q.coordinates[axis])),
    n => n,
  );
  const bend = steps > 1 ? Math.min(a.x === b.x ? 100 : 70, length / (a.x === b.x ? 4 : 7)) / length : 0,
    [left, right] = a.x + a.y < b.x + b.y ? [a, b] : [b, a];
  return [x + bend * (right.y - left.y), y - bend * (right.x - left.x)];
}

function along(a, b, share) {
  const [x, y] = bendOf(a, b),
    mix = (from, bend, to) => (1 - share) ** 2 * from + 2 * share * (1 - share) * bend + share ** 2 * to;
  return [mix(a.x, x, b.x), mix(a.y, y, b.y)];
}

function stroke(pen, pairs, colour, width, dashes = []) {
  Object.assign(pen, {strokeStyle: colour, lineWidth: width}).setLineDash(dashes);
  for (const [a, b] of pairs) {
    // one by one, which is far faster than a path that crosses itself
    const [x, y] = bendOf(a, b);
    pen.beginPath();
    pen.moveTo(a.x, a.y);
    if (x === (a.x + b.x) / 2 && y === (a.y + b.y) / 2) pen.lineTo(b.x, b.y);
    else pen.quadraticCurveTo(x, y, b.x, b.y);
    pen.stroke();
  }
  pen.setLineDash([]);
}

function drawRoute(pen, hops, colour) {
  const pairs = hops.map(([from, to]) => [from.spot, to.spot]).filter(([a, b]) => a !== b);
  stroke(pen, pairs, '#fff', 7);
  stroke(pen, pairs, colour, 3.5);
  pen.fillStyle = colour;
  for (const [a, b] of pairs) {
    const [x, y] = along(a, b, 0.6),
      [nextX, nextY] = along(a, b, 0.61);
    pen.save();
    pen.translate(x, y);
    pen.rotate(Math.atan2(nextY - y, nextX - x));
    pen.fill(new Path2D('M8 0L-6 7V-7Z'));
    pen.restore();
  }
}

// A mark is the switches at a cable's ends. It gets a badge, and dashes unless its line stands for a whole pod's cables.
function drawMarks(pen, marks, colour, radius) {
  const badges = new Map();
  for (const mark of marks.filter(ends => ends.length)) {
    const [a, b] = [switches[mark[0]].spot, switches[mark.at(-1)].spot];
    if (a !== b && a.members.length + b.members.length === 2) stroke(pen, [[a, b]], INK.box, radius / 5, [5, 4]);
    const [x, y] = a === b ? [a.x + a.width / 2, a.y - a.height / 2 - 2] : along(a, b, 0.5);
    badges.set(`${x} ${y}`, {x, y, radius, colour, spot: a === b && a});
  }
  return [...badges.values()];
}

function drawBadge(pen, {x, y, radius, colour}) {
  Object.assign(pen, {fillStyle: colour, strokeStyle: '#fff', lineWidth: 1}).beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
  pen.stroke();
  if (radius > 5) Object.assign(pen, {fillStyle: '#fff'}).fillText('!', x, y + 1);
}

// Names where a whole row has room for them, else the size of a folded pod, else a plain box.
function sizeBoxes(pen) {
  const widthOf = text => pen.measureText(text).width + 10;
  const nameOf = ({members}) => members[0].label + (members.length > 1 ? ` +${members.length - 1}` : '');
  const rowOf = spot => `${spot.members[0].island > 0} ${spot.members[0].level}`,
    crowded = new Set();
  for (const spot of scene.spots)
    if (!crowded.has(rowOf(spot)) && widthOf(nameOf(spot)) > spot.room - 2) crowded.add(rowOf(spot));
  for (const spot of scene.spots) {
    const count =
      spot.members.length > 1 && widthOf(spot.members.length) - 6 < spot.room ? `${spot.members.length}` : '';
    spot.text = crowded.has(rowOf(spot)) ? count : nameOf(spot);
    spot.width = spot.text
      ? Math.min(spot.room - 2, Math.max(22, widthOf(spot.text)))
      : Math.max(1.5, Math.min(14, spot.room * 0.7));
    spot.height = spot.text ? 20 : isTree ? 14 : spot.width;
  }
}

function drawBoxes(pen, spots) {
  for (const {x, y, width, height, text} of spots) {
    Object.assign(pen, {fillStyle: INK.box}).beginPath();
    pen.roundRect(x - width / 2, y - height / 2, width, height, Math.min(4, width / 3));
    pen.fill();
    if (text) Object.assign(pen, {fillStyle: '#fff'}).fillText(text, x, y + 1);
  }
}

// One line for all cables between two spots, in the colour of the busiest; the hottest on top.
function drawCables(pen, some, width) {
  const routing = currentRouting(),
    lines = new Map(),
    SHADES = 32;
  for (const cable of some) {
    const [a, b] = [cable.a.spot.members[0].index, cable.b.spot.members[0].index];
    const key = Math.min(a, b) * switches.length + Math.max(a, b);
    if (a !== b && (!lines.has(key) || loadOf(cable, routing) > loadOf(lines.get(key), routing))) lines.set(key, cable);
  }
  const shades = Array.from({length: SHADES + 1}, () => []);
  for (const cable of lines.values())
    shades[Math.round((SHADES * loadOf(cable, routing)) / fullLoad)].push([cable.a.spot, cable.b.spot]);
  width ??= Math.max(
    0.12,
    Math.min(isGrid && axisSizes.length < 3 ? 3 : 2, (isGrid ? 26 : 15) / Math.sqrt(lines.size)),
  );
  const withinPod = ([a, b]) => a.members[0].pod === b.members[0].pod && a.members.length + b.members.length > 2;
  shades.forEach((pairs, shade) => {
    const colour = routing ? loadColour(shade / SHADES) : INK.plain;
    stroke(
      pen,
      pairs.filter(pair => !withinPod(pair)),
      colour,
      shade > 0.75 * SHADES ? Math.max(width, 0.8) : width,
    );
    stroke(pen, pairs.filter(withinPod), colour, Math.max(width, 4));
  });
}

const loopHops = routing =>
  (routing?.loop ?? []).map(([from, port]) => [switches[from], switches[from].ports.get(port).far]);
const markedFindings = () => (byId('marks').checked ? findings.filter(finding => finding.severity !== 'note') : []);

function drawFabric() {
  scene = layOut(byId('stage').clientWidth);
  byId('stage').style.height = `${scene.height}px`;
  const pen = penOf('drawing'),
    marked = markedFindings().reduce((sum, finding) => sum + finding.cases.length, 0);
  sizeBoxes(pen);
  drawCables(pen, cables);
  const badges = markedFindings()
    .reverse()
    .flatMap(({cases, severity}) =>
      drawMarks(
        pen,
        cases.flatMap(one => one.marks),
        INK[severity],
        marked > 60 ? 3 : 7,
      ),
    );
  drawRoute(pen, loopHops(currentRouting()), INK.loop);
  drawBoxes(pen, scene.spots);
  for (const badge of badges) drawBadge(pen, badge);
  scene.badges = badges;
  Object.assign(pen, {fillStyle: '#566473', textAlign: 'left'});
  for (const [text, y] of scene.captions) pen.fillText(text, 0, y);
  highlight.spot = null;
  byId('tip').hidden = true;
  drawOverlay();
}

const linksOf = spot => spot.members.flatMap(s => [...s.ports.values()]);

function drawOverlay() {
  const pen = penOf('overlay'),
    {spot, path, marks} = highlight;
  const shown = new Set([...path.flat(), ...marks.flat().map(index => switches[index])].map(s => s.spot));
  if (spot) {
    Object.assign(pen, {fillStyle: '#ffffffc8'}).fillRect(0, 0, scene.width, scene.height);
    drawCables(
      pen,
      linksOf(spot).map(link => link.cable),
      2,
    );
    for (const other of [spot, ...linksOf(spot).map(link => link.far.spot)]) shown.add(other);
  }
  const badges = drawMarks(pen, marks, INK.path, 11);
  drawRoute(pen, path, INK.path);
  drawBoxes(pen, shown);
  for (const badge of [...scene.badges.filter(badge => shown.has(badge.spot)), ...badges]) drawBadge(pen, badge);
}

function tipOf(spot) {
  const {members} = spot,
    routing = currentRouting(),
    inside = new Set(members.map(s => s.index));
  const lines = [
    members.length > 1
      ? `${members[0].label} to ${members.at(-1).label}: ${counted(members.length, 'switch')}`
      : members[0].name,
  ];
  lines.push(
    `${counted(
      members.reduce((sum, s) => sum + s.hosts, 0),
      'host',
    )}, ${counted(linksOf(spot).length, 'cable')} to switches`,
  );
  if (routing)
    lines.push(
      `Busiest link: ${counted(
        largest(linksOf(spot), link => loadOf(link.cable, routing)),
        'route',
      )}`,
    );
  for (const {kind, cases} of findings) {
    const count = cases.filter(one => one.marks.flat().some(index => inside.has(index))).length;
    if (count) lines.push(`Finding: ${kind}${count > 1 ? ` (${count})` : ''}`);
  }
  if (byId('fold').checked)
    lines.push(openPods.has(members[0].pod) ? 'Click to fold' : members.length > 1 ? 'Click to unfold' : '');
  return lines.join('\n').trim();
}

function spotAt({offsetX, offsetY}) {
  const distance = ({x, y, width}) => Math.hypot(Math.max(0, Math.abs(x - offsetX) - width / 2), y - offsetY);
  const nearest = scene.spots.reduce((best, spot) => (distance(spot) < distance(best) ? spot : best), scene.spots[0]);
  return nearest && distance(nearest) < 16 ? nearest : null;
}

function pointAt(spot) {
  if (spot === highlight.spot) return;
  highlight.spot = spot;
  drawOverlay();
  const tip = Object.assign(byId('tip'), {hidden: !spot, textContent: spot ? tipOf(spot) : ''});
  if (!spot) return;
  tip.style.left = '0';
  tip.style.left = `${Math.max(0, Math.min(spot.x + 12, scene.width - tip.offsetWidth - 1))}px`;
  tip.style.top = `${spot.y > scene.height / 2 ? spot.y - 16 - tip.offsetHeight : spot.y + 16}px`;
}

// Folds all but the pods that would hide a part of the credit loop.
function resetPods() {
  const inLoop = [...new Set(loopHops(currentRouting()).flat())];
  openPods.clear();
  for (const s of inLoop)
    if (inLoop.some(other => other !== s && other.pod === s.pod && other.level === s.level)) openPods.add(s.pod);
}

function togglePod(spot) {
  if (!spot || !byId('fold').checked) return;
  if (!openPods.delete(spot.members[0].pod)) openPods.add(spot.members[0].pod);
  drawFabric();
}
