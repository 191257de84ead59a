// The fabric on two canvases: cables below, and above them the boxes and all that changes with a choice.
let scene;
const highlight = {path: [], ends: [], marks: [], spot: null, chosenSwitch: null, isLoop: false};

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

// Its start, control point and end. In a tree, cables leave a box at its top or bottom, spread over its width.
function curveOf(a, b) {
  if (isTree && a.y === b.y && a !== b) {
    const [x, y] = bendOf(a, b);
    return [a.x, a.y - a.height / 2, x, y - a.height / 2, b.x, b.y - b.height / 2];
  }
  if (!isTree || a === b) return [a.x, a.y, ...bendOf(a, b), b.x, b.y];
  const leaning = (near, far) =>
    near.group === far.group && near.group.title
      ? Math.max(-0.5, Math.min(0.5, (far.base.x - near.base.x) / near.base.room))
      : far.base.x / scene.width - 0.5;
  const edge = (near, far) => [
    near.x + 0.8 * near.width * leaning(near, far),
    near.y + (Math.sign(far.y - near.y) * near.height) / 2,
  ];
  const [from, to] = [edge(a, b), edge(b, a)];
  return [...from, (from[0] + to[0]) / 2, (from[1] + to[1]) / 2, ...to];
}

function along(a, b, share) {
  const [x0, y0, x, y, x1, y1] = curveOf(a, b),
    mix = (from, bend, to) => (1 - share) ** 2 * from + 2 * share * (1 - share) * bend + share ** 2 * to;
  return [mix(x0, x, x1), mix(y0, y, y1)];
}

function stroke(pen, pairs, colour, width, dashes = []) {
  Object.assign(pen, {strokeStyle: colour, lineWidth: width}).setLineDash(dashes);
  for (const [a, b] of pairs) {
    // one by one, which is far faster than a path that crosses itself
    const [x0, y0, x, y, x1, y1] = curveOf(a, b);
    pen.beginPath();
    pen.moveTo(x0, y0);
    if (x === (x0 + x1) / 2 && y === (y0 + y1) / 2) pen.lineTo(x1, y1);
    else pen.quadraticCurveTo(x, y, x1, y1);
    pen.stroke();
  }
  pen.setLineDash([]);
}

function drawRoute(pen, hops, colour) {
  const pairs = hops.map(([from, to]) => [from.spot, to.spot]).filter(([a, b]) => a !== b);
  stroke(pen, pairs, INK.paper, 7);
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

const isCabled = ([near, far]) => near.at.ports.get(near.port)?.far === far.at;

// A mark gets a badge, and a line unless that would stand for a whole group's cables. A cable that is not there
// is dashed, and one that is there may keep its own colour.
function drawMarks(pen, marks, style) {
  const badges = new Map();
  for (const mark of marks) {
    const [a, b] = [mark[0].at.spot, mark.at(-1).at.spot];
    if (a !== b && !a.isFolded && !b.isFolded && !(style.keepsColour && isCabled(mark)))
      stroke(pen, [[a, b]], style.colour, style.width, isCabled(mark) ? [] : [6, 4]);
    const [x, y] =
      a === b
        ? [a.x + (style.isOfPlan ? -1 : 1) * Math.max(0, a.width / 2 - 3), a.y - a.height / 2 - 2]
        : along(a, b, 0.5);
    badges.set(`${x} ${y}`, {x, y, ...style});
  }
  return [...badges.values()];
}

function drawBadge(pen, {x, y, radius, colour, sign}) {
  Object.assign(pen, {fillStyle: colour, strokeStyle: INK.paper, lineWidth: 1}).beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
  pen.stroke();
  if (radius > 5) Object.assign(pen, {fillStyle: INK.paper}).fillText(sign, x, y + 1);
}

function outline(pen, {x, y, width, height}, margin = 0) {
  pen.beginPath();
  pen.roundRect(
    x - width / 2 - margin,
    y - height / 2 - margin,
    width + 2 * margin,
    height + 2 * margin,
    Math.min(4, width / 3) + margin,
  );
}

function drawBoxes(pen, spots, opacity = 1) {
  for (const spot of spots) {
    outline(Object.assign(pen, {fillStyle: spot.isFolded ? INK.folded : INK.box, globalAlpha: opacity}), spot);
    pen.fill();
    pen.globalAlpha = 1;
    if (spot.text) write(pen, spot.text, spot.x, spot.y, INK.onBox, spot.isUpright);
  }
}

// One line for all cables between two spots, in the colour of the hottest; the hottest on top.
function drawCables(pen, some, width) {
  const {heatOf, isPlain} = colouring(),
    lines = new Map(),
    SHADES = 32;
  for (const cable of some) {
    if (!cable.a.spot.isInView && !cable.b.spot.isInView) continue;
    const [a, b] = [cable.a.spot.members[0].index, cable.b.spot.members[0].index];
    const key = Math.min(a, b) * switches.length + Math.max(a, b);
    if (a !== b && (!lines.has(key) || heatOf(cable) > heatOf(lines.get(key)))) lines.set(key, cable);
  }
  const shades = Array.from({length: SHADES + 1}, () => []);
  for (const cable of lines.values()) shades[Math.round(SHADES * heatOf(cable))].push([cable.a.spot, cable.b.spot]);
  width ??= Math.max(
    0.12,
    Math.min(isGrid && axisSizes.length < 3 ? 3 : 2, (isGrid ? 26 : 15) / Math.sqrt(lines.size)),
  );
  const withinPod = ([a, b]) => a.group === b.group && a.isFolded && b.isFolded;
  let hotter = lines.size;
  shades.forEach((pairs, shade) => {
    const colour = isPlain ? INK.plain : loadColour(shade / SHADES);
    const standsOut = shade > SHADES / 2 && hotter < lines.size / 20;
    stroke(
      pen,
      pairs.filter(pair => !withinPod(pair)),
      colour,
      standsOut ? Math.max(width, Math.min(2.5, 12 / Math.sqrt(hotter))) : width,
    );
    stroke(pen, pairs.filter(withinPod), colour, Math.max(width, 4));
    hotter -= pairs.length;
  });
}

// Ticks for the hosts of a leaf where there is room, and a stub wherever a port without a switch behind it has errors.
function drawHosts(pen, spot) {
  const [s] = spot.members,
    bottom = spot.y + spot.height / 2,
    step = Math.min(7, (spot.width - 6) / s.hosts);
  if (s.level === 0 && !spot.isFolded && step >= 2) {
    pen.fillStyle = INK.plain;
    for (let i = 0; i < s.hosts; ++i) pen.fillRect(spot.x + (i - (s.hosts - 1) / 2) * step - 0.5, bottom, 1, 7);
  }
  const edgeErrors = ({errors, ports}) => [...errors].filter(([port]) => !ports.has(port));
  const heat = colouring().showsErrors ? largest(spot.members.flatMap(edgeErrors), ([, one]) => errorHeat(one)) : 0;
  if (heat) Object.assign(pen, {fillStyle: loadColour(heat)}).fillRect(spot.x - 2.5, bottom, 5, 12);
}

const markedFindings = () => (byId('marks').checked ? findings.filter(finding => finding.severity !== 'note') : []);
const switchesAt = marks => marks.flat().map(end => end.at);
const markedSwitches = () =>
  new Set(switchesAt(markedFindings().flatMap(({cases}) => cases.flatMap(one => one.marks))));
const highlightedSwitches = () =>
  new Set([...switchesAt(highlight.marks), ...highlight.path.flat(), ...loopHops(currentRouting()).flat()]);
const signOf = finding => (finding.ofPlan ? '\u2260' : '!');

function drawFabric() {
  const marked = markedSwitches(),
    stage = byId('stage'),
    before = scene;
  scene = layOut(
    stage.clientWidth,
    stage.clientHeight,
    new Set([...highlightedSwitches(), ...(marked.size <= 24 ? marked : [])]),
  );
  highlight.spot = null;
  keepView(before);
}

function drawUnderlay() {
  const pen = penOf('drawing');
  for (const frame of scene.frames) {
    outline(Object.assign(pen, {fillStyle: INK.frame, strokeStyle: INK.rule, lineWidth: 1}), frame);
    pen.fill();
    pen.stroke();
  }
  drawCables(pen, cables);
  for (const spot of scene.spots) if (spot.isInView) drawHosts(pen, spot);
}

const linksOf = spot => spot.members.flatMap(s => [...s.ports.values()]);

// The worst on top, and those of the plan above all. Badges shrink where one finding has many in view.
function drawFindings(pen) {
  const marked = markedFindings().reverse();
  return [...marked.filter(one => !one.ofPlan), ...marked.filter(one => one.ofPlan)].flatMap(finding => {
    const marks = finding.cases.flatMap(one => one.marks).filter(mark => mark.some(end => end.at.spot.isInView));
    const style = {
      colour: INK[finding.severity],
      width: marks.length > 40 ? 0.6 : 2,
      isOfPlan: finding.ofPlan,
      keepsColour: !colouring().isPlain,
    };
    const badges = drawMarks(pen, marks, style);
    return badges.map(badge => ({...badge, radius: badges.length > 40 ? 3.5 : 7, sign: signOf(finding)}));
  });
}

// While something is chosen or pointed at, all else fades.
function drawOverlay() {
  const pen = penOf('overlay'),
    {path, marks} = highlight,
    spot = highlight.spot ?? highlight.chosenSwitch?.spot;
  const shown = new Set([...highlightedSwitches()].map(s => s.spot)),
    faded = spot || path.length || marks.length || highlight.isLoop ? 0.3 : 1;
  byId('drawing').style.opacity = faded;
  if (spot) {
    const links = linksOf(spot);
    drawCables(
      pen,
      links.map(link => link.cable),
      spot.isFolded ? 1.5 : 2,
    );
    for (const other of [spot, ...links.map(link => link.far.spot)]) shown.add(other);
  }
  pen.globalAlpha = faded;
  const badges = drawFindings(pen);
  for (const badge of faded < 1 ? badges : []) drawBadge(pen, badge);
  pen.globalAlpha = 1;
  drawBoxes(
    pen,
    scene.spots.filter(other => other.isInView && !shown.has(other)),
    (1 + faded) / 2,
  );
  drawRoute(pen, loopHops(currentRouting()), INK.loop);
  drawRoute(pen, path, INK.path);
  stroke(
    pen,
    marks.filter(mark => mark.length > 1).map(mark => mark.map(end => end.at.spot)),
    INK.paper,
    7,
  );
  drawMarks(pen, marks, {colour: INK.chosen, width: 3.5});
  drawBoxes(pen, shown);
  for (const s of new Set(switchesAt(marks))) {
    outline(Object.assign(pen, {strokeStyle: INK.chosen, lineWidth: 2.5}), s.spot, 3);
    pen.stroke();
  }
  for (const badge of faded < 1 ? [] : badges) drawBadge(pen, badge);
  drawLabels(pen, shown, faded === 1 ? [...markedSwitches()].filter(s => s.spot.isInView) : []);
}
