// What the mouse, a finger and the keyboard do in the drawing.
/* global bringIntoView, byId, choose, counted, drawFabric, drawOverlay, findings, highlight, isOpen, isTree, largest,
   linksOf, loadOf, loadsShown, openGroups, ordered, scene, showPanel, zoomBy, zoomTo, zoomToFit */
/* exported casesAt, foldGroup, placeCursor, wirePointer */

function casesAt(members) {
  const inside = new Set(members);
  return findings.flatMap(({cases}) => cases.filter(one => one.marks.flat().some(end => inside.has(end.at))));
}

function namesOf({members, isFolded, group}) {
  const [first] = members;
  if (isFolded)
    return [`${group.title}: ${counted(members.length, 'switch')}`, `${first.label} to ${members.at(-1).label}`];
  return [...new Set([first.name || first.label, first.guid])];
}

function tipOf(spot) {
  const links = linksOf(spot);
  const hostCount = spot.members.reduce((sum, s) => sum + s.hosts, 0);
  const lines = [...namesOf(spot), `${counted(hostCount, 'host')}, ${counted(links.length, 'cable')} to switches`];
  const loads = loadsShown();
  if (loads)
    lines.push(
      `Busiest link: ${counted(
        largest(links, link => loadOf(link.cable, loads)),
        'route',
      )}`,
    );
  const cases = casesAt(spot.members);
  for (const finding of new Set(cases.map(one => one.finding))) {
    const count = cases.filter(one => one.finding === finding).length;
    lines.push(`Finding: ${finding.kind}${count > 1 ? ` (${count})` : ''}`);
  }
  return lines.join('\n');
}

function nearest(boxes, event, within) {
  const [x, y] = [event.offsetX, event.offsetY];
  const gapTo = box =>
    Math.hypot(Math.max(0, Math.abs(box.x - x) - box.width / 2), Math.max(0, Math.abs(box.y - y) - box.height / 2));
  return boxes.reduce((best, box) => (gapTo(box) < (best ? gapTo(best) : within) ? box : best), null);
}

const spotAt = event => nearest(scene.spots, event, event.pointerType === 'touch' ? 22 : 10);

function titledAt(event) {
  const frames = scene.frames.filter(frame => frame.title.text && !frame.group.isCutOff);
  const title = nearest(
    frames.map(frame => frame.title),
    event,
    2,
  );
  return frames.find(frame => frame.title === title)?.group;
}

function pointAt(spot) {
  const tip = byId('tip');
  if (spot === highlight.spot && tip.hidden === !spot) return;
  highlight.spot = spot;
  drawOverlay();
  Object.assign(tip, {hidden: !spot, textContent: spot ? tipOf(spot) : ''});
  if (!spot) return;
  tip.style.left = '0';
  tip.style.left = `${Math.max(0, Math.min(spot.x + 12, scene.width - tip.offsetWidth - 1))}px`;
  const gap = spot.height / 2 + 8;
  tip.style.top = `${spot.y > scene.height / 2 ? spot.y - gap - tip.offsetHeight : spot.y + gap}px`;
}

function unfoldGroup(group) {
  openGroups.add(group);
  drawFabric();
  showPanel();
  zoomTo(group.rows.flat());
}

function foldGroup(group) {
  if (!byId('fold').checked || !openGroups.delete(group)) return;
  drawFabric();
  showPanel();
  zoomToFit();
}

// The switch whose spot has the keyboard's focus while #cursor does.
let cursor = ordered[0];

function placeCursor() {
  byId('cursor').hidden = !cursor;
  if (!cursor) return;
  const {x, y, width, height} = cursor.spot;
  const within = (place, end) => Math.max(0, Math.min(place, end));
  Object.assign(byId('cursor').style, {
    left: `${within(x - width / 2, scene.width - width)}px`,
    top: `${within(y - height / 2, scene.height - height)}px`,
    width: `${width}px`,
    height: `${height}px`,
  });
  byId('cursor').setAttribute('aria-label', namesOf(cursor.spot).join(', '));
}

function activate(spot) {
  cursor = spot.members[0];
  if (spot.isFolded) unfoldGroup(spot.group);
  else choose(cursor, {isInSight: true});
}

function onClick(event) {
  const [group, spot] = [titledAt(event), spotAt(event)];
  if (group) (byId('fold').checked && isOpen(group) ? foldGroup : unfoldGroup)(group);
  else if (spot) activate(spot);
  else choose(null);
}

// In a tree, left and right stay on the level, and up and down go to the next.
function moveCursor(across, down) {
  const here = cursor.spot.base;
  const costOf = ({base}) => {
    const ahead = (base.x - here.x) * across + (base.y - here.y) * down;
    const aside = Math.abs((base.x - here.x) * down + (base.y - here.y) * across);
    if (ahead < 1e-6 || (isTree && across && aside > 0)) return Infinity;
    return isTree && down ? ahead * scene.width + aside : ahead + 2 * aside;
  };
  const next = scene.spots.reduce((best, spot) => (costOf(spot) < costOf(best) ? spot : best), cursor.spot);
  cursor = next.members[0];
  placeCursor();
  pointAt(next);
  bringIntoView([cursor]);
}

const KEYS = {
  ArrowLeft: () => moveCursor(-1, 0),
  ArrowRight: () => moveCursor(1, 0),
  ArrowUp: () => moveCursor(0, -1),
  ArrowDown: () => moveCursor(0, 1),
  Backspace: () => foldGroup(cursor.group),
  Escape: () => choose(null),
  '+': () => zoomBy(2),
  '=': () => zoomBy(2),
  '-': () => zoomBy(0.5),
  0: () => zoomToFit(),
};

function wirePointer() {
  Object.assign(byId('overlay'), {
    onpointermove: event => {
      if (event.pointerType === 'touch' || event.buttons) return;
      const [group, spot] = [titledAt(event), spotAt(event)];
      byId('overlay').style.cursor = group || spot ? 'pointer' : '';
      pointAt(group ? null : spot);
    },
    onpointerleave: () => pointAt(null),
    onclick: onClick,
  });
  Object.assign(byId('cursor'), {
    onfocus: () => {
      cursor = highlight.chosenSwitch ?? cursor;
      moveCursor(0, 0);
    },
    onblur: () => pointAt(null),
    onclick: () => activate(cursor.spot),
    onkeydown: event => {
      if (!Object.hasOwn(KEYS, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      KEYS[event.key]();
    },
  });
}
