// The words in the drawing: names in the boxes as there is room, the titles of groups, and call-outs for the rest.
/* global GUTTER, INK, byId, counted, data, groupedBy, highlight, highlightedSwitches, isGrid, isOpen, isTree, outline,
   scene, withoutGuid */
/* exported drawLabels, frameGroups, nameInBox, sizeBoxes, textWidth, write */

const LINE = 18;
const ruler = Object.assign(document.createElement('canvas').getContext('2d'), {font: '12px system-ui, sans-serif'});
const textWidths = new Map();

function textWidth(text) {
  if (!textWidths.has(text)) textWidths.set(text, ruler.measureText(text).width);
  return textWidths.get(text);
}

// "Pod 12" may be just "12".
const numberOf = group => (group.isChassis ? '' : group.title.replace(/^\D+/, ''));

// Keeps the end, since that is where a site's names and GUIDs differ. Empty if too little would be left.
function shortened(text, width) {
  if (textWidth(text) <= width) return text;
  for (let kept = Math.min(text.length, Math.ceil(width / 5)); kept >= 4; --kept) {
    if (textWidth(`\u2026${text.slice(-kept)}`) <= width) return `\u2026${text.slice(-kept)}`;
  }
  return '';
}

function write(pen, text, x, y, colour, isUpright = false) {
  pen.save();
  pen.translate(x, y);
  if (isUpright) pen.rotate(-Math.PI / 2);
  Object.assign(pen, {fillStyle: colour}).fillText(text, 0, 1);
  pen.restore();
}

// A group that folds into one box needs no frame around it.
const isOneBox = group => !isOpen(group) && group.rows.length === 1;

// A chip goes without the name of its chassis, which the frame has.
function nameInBox({members, isFolded, group}) {
  if (isFolded && isOneBox(group)) return group.title;
  if (isFolded) return counted(members.length, group.isChassis ? 'chip' : 'switch');
  const {label, chassis} = members[0];
  const prefix = group.isChassis ? `${data.chassis[chassis].split('@')[0]}/` : '';
  return withoutGuid(label.startsWith(prefix) ? label.slice(prefix.length) : label);
}

function sizeLevelBox(spot, name) {
  const brief = !spot.isFolded ? '' : isOneBox(spot.group) ? numberOf(spot.group) : `${spot.members.length}`;
  const isBrief = brief && textWidth(name) > spot.room - 10;
  spot.text = isBrief ? shortened(brief, spot.room - 4) : shortened(name, spot.room - 10);
  const widest = spot.isFolded ? (isTree ? Infinity : 0) : isTree ? 120 : 0;
  spot.width = Math.min(spot.room - 3, Math.max(textWidth(spot.text) + 12, Math.min(widest, 0.85 * spot.room)));
  spot.height = 22;
}

function sizePlainBox(spot) {
  spot.text = '';
  spot.width = Math.max(isTree ? 1.2 : 3, Math.min(14, spot.room * (isTree ? 0.75 : 0.6)));
  spot.height = isTree ? 22 : spot.width;
}

// Boxes of one row and kind look alike: names lie level if nearly all fit, or else stand upright, or are left out.
function sizeRow(spots) {
  const names = spots.map(nameInBox);
  const isCount = spots[0].isFolded && !isOneBox(spots[0].group);
  const fitting = spots.filter((spot, i) => textWidth(names[i]) + 10 <= spot.room || spot.room >= 130).length;
  const longest = names.reduce((most, name) => Math.max(most, textWidth(name)), 0);
  const height = Math.min(spots[0].group.isCutOff ? 40 : scene.tallest, longest + 10);
  spots.forEach((spot, i) => {
    const isLevel = isCount || (spot.isFolded && !isTree) || fitting >= 0.8 * spots.length;
    spot.isUpright = !isLevel && isTree && spot.room >= 13 && (spot.isFolded || isOpen(spot.group));
    if (spot.isUpright) {
      Object.assign(spot, {text: shortened(names[i], height - 7), width: Math.min(22, spot.room - 2), height});
    } else if (isLevel && spot.room >= 14) {
      sizeLevelBox(spot, names[i]);
    } else {
      sizePlainBox(spot);
    }
    spot.isNamed = spot.text === names[i] && spot.members[0].label.endsWith(names[i]);
  });
}

function sizeBoxes() {
  const rowOf = ({members, isFolded, group}) =>
    `${group.isCutOff} ${members[0].level} ${isFolded} ${isOpen(group)} ${isOneBox(group)} ${group.isChassis}`;
  for (const row of groupedBy(scene.spots, rowOf)) sizeRow(row);
}

function boundsOf(spots, reachOf) {
  const least = valueOf => spots.reduce((most, spot) => Math.min(most, valueOf(spot)), Infinity);
  return {
    left: least(spot => spot.x - reachOf(spot)),
    right: -least(spot => -spot.x - reachOf(spot)),
    top: least(spot => spot.y - spot.height / 2) - 5,
    bottom: -least(spot => -spot.y - spot.height / 2) + 5,
  };
}

// The title stands where no cables leave, in the middle of what is in view.
function frameOf(spots) {
  const {group, base} = spots[0];
  const isRow = isTree || group.isCutOff;
  const bounds = boundsOf(spots, spot => (isRow ? spot.room / 2 + 1 : spot.width / 2 + 4));
  const {left, right} = bounds;
  const hasTitle = isRow || right - left > 40;
  const isBelow = group.isCutOff || (isTree ? group.lowest === 0 : base.y > scene.height / 2);
  const top = bounds.top - (hasTitle && !isBelow ? LINE : 0);
  const bottom = bounds.bottom + (hasTitle && isBelow ? LINE + 6 : 0);
  const [from, to] = [Math.max(left, GUTTER), Math.min(right, scene.width)];
  const forms = group.isChassis
    ? [shortened(group.title, to - from)]
    : [group.title, numberOf(group) && group.title[0] + numberOf(group), numberOf(group)];
  const text =
    (hasTitle && forms.find(form => form.length && textWidth(form) <= to - from - (group.isChassis ? 0 : 4))) || '';
  const title = {text, x: (from + to) / 2, y: isBelow ? bottom - 11 : top + 11, width: textWidth(text), height: LINE};
  return {group, title, x: (left + right) / 2, y: (top + bottom) / 2, width: right - left, height: bottom - top};
}

function frameGroups() {
  const framed = scene.spots.filter(({group}) => group.title && (!isOneBox(group) || group.isCutOff));
  scene.frames = groupedBy(framed, spot => spot.group).map(frameOf);
}

const overlap = (a, b) =>
  Math.abs(a.x - b.x) < (a.width + b.width) / 2 + 2 && Math.abs(a.y - b.y) < (a.height + b.height) / 2 + 1;

// The nearest free place above or below the spot, within so many lines.
function placeCallout({spot, width, side}, taken, lines) {
  const WRONG_SIDE = 2.5; // lines
  const places = Array.from({length: lines}, (_, line) => [
    {line, sign: side, cost: line},
    {line, sign: -side, cost: line + WRONG_SIDE},
  ]);
  const boxesAt = ({line, sign}) =>
    [0, 1, -1].map(shift => ({
      x: Math.max(GUTTER + width / 2, Math.min(spot.x + shift * (width / 2 + 4), scene.width - width / 2 - 1)),
      y: spot.y + sign * (spot.height / 2 + 16 + line * (LINE + 3)),
      width,
      height: LINE,
    }));
  const isFree = box =>
    box.y > LINE / 2 && box.y < scene.height - LINE / 2 && !taken.some(other => overlap(box, other));
  return places
    .flat()
    .sort((a, b) => a.cost - b.cost)
    .flatMap(boxesAt)
    .find(isFree);
}

// Those that are `needed` get a place even if it is not free.
function placeCallouts(wanted, taken) {
  const isLow = spot => (isTree ? spot.members[0].level === 0 : !isGrid && spot.base.y > scene.height / 2);
  const placed = [];
  for (const {spot, name, isNeeded, isHost} of wanted.filter(one => one.spot.isInView)) {
    const text = shortened(name, Math.min(320, scene.width - GUTTER - 14));
    const callout = {spot, text, isHost, width: textWidth(text) + 10, side: isHost || isLow(spot) ? 1 : -1};
    const box = placeCallout(callout, taken, isNeeded ? 12 : 2) ?? (isNeeded ? placeCallout(callout, [], 2) : null);
    if (!box) continue;
    taken.push(box);
    placed.push({...callout, ...box});
  }
  return placed;
}

function drawCallouts(pen, callouts) {
  Object.assign(pen, {strokeStyle: INK.quiet, lineWidth: 1}).beginPath();
  for (const {spot, x, y, width} of callouts) {
    pen.moveTo(spot.x, spot.y + (Math.sign(y - spot.y) * spot.height) / 2);
    pen.lineTo(Math.max(x - width / 2, Math.min(spot.x, x + width / 2)), y);
  }
  pen.stroke();
  for (const callout of callouts) {
    outline(Object.assign(pen, {fillStyle: callout.isHost ? INK.chosen : INK.paper}), callout);
    pen.fill();
    if (!callout.isHost) pen.stroke();
    write(pen, callout.text, callout.x, callout.y, callout.isHost ? INK.paper : INK.text);
  }
}

// `shown` are the spots that do not fade, and `marked` the switches to name if there is room.
function drawLabels(pen, shown, marked) {
  const titles = scene.frames.map(frame => frame.title).filter(title => title.text);
  for (const {text, x, y} of titles) {
    Object.assign(pen, {strokeStyle: INK.frame, lineWidth: 4, lineJoin: 'round'}).strokeText(text, x, y + 1);
    write(pen, text, x, y, INK.quiet);
  }
  const ends = highlight.marks.flat().map(({at, port}) => at.adapters.get(port));
  const named = [...new Set([...highlight.ends, ...ends.filter(Boolean)])].slice(0, 12);
  const needed = highlightedSwitches();
  const unnamed = [...new Set([...needed, ...(marked.length <= 24 ? marked : [])])].filter(s =>
    needed.has(s) ? s.spot.isFolded || !s.spot.isNamed : !s.spot.isFolded && !s.spot.text,
  );
  const wanted = [
    ...named.map(host => ({spot: host.home.spot, name: host.label, isNeeded: true, isHost: true})),
    ...unnamed.map(s => ({spot: s.spot, name: s.label, isNeeded: needed.has(s)})),
  ];
  const boxes = scene.spots.filter(spot => spot.isInView && (shown.has(spot) || (spot.text && !needed.size)));
  drawCallouts(pen, placeCallouts(wanted, [...boxes, ...(needed.size ? [] : titles)]));
  Object.assign(pen, {fillStyle: INK.paper}).fillRect(0, 0, GUTTER - 2, byId('stage').clientHeight);
  for (const [text, y] of scene.captions) write(pen, text, 7, y, INK.quiet, true);
}
