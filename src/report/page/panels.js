// Verdicts, findings, histograms and tables, and the wiring of all controls.
function addCard(tone, verdict, subject, text) {
  const card = add(byId('verdicts'), 'div', '', `verdict ${tone}`);
  add(card, 'b', verdict);
  add(card, 'strong', subject);
  add(card, 'p', text, 'quiet');
  return card;
}

function showVerdict(routing) {
  const faults = ['unreachable', 'unproven', 'disconnected']
    .filter(key => routing[key])
    .map(key => `${number(routing[key])} ${key}`);
  const pairs = faults.length
    ? `Of ${counted(routing.pairs, 'host pair')}, ${faults.join(', ')}`
    : `All ${counted(routing.pairs, 'host pair')} connect`;
  const loop = routing.loop.length
    ? `a credit loop of ${counted(routing.loop.length, 'link')} can deadlock`
    : 'no credit loop found';
  const card = addCard(routing.verdict, routing.verdict, routing.name, `${pairs}; ${loop}.`);
  if (routing.pathSls) add(card, 'p', 'This assumes that applications ask for the SL of each path.', 'quiet');
  if (routing.adaptive)
    add(card, 'p', 'The switches route adaptively. The loads are an ideal, with traffic spread evenly.', 'quiet');
  const steps = routing.loop.map(([from, port, lane]) => `${switches[from].label} port ${port} (VL ${lane})`);
  const remarks = [...(steps.length ? [`Credit loop: ${steps.join(' \u2192 ')}`] : []), ...routing.remarks];
  if (!remarks.length) return;
  const details = add(card, 'details');
  add(details, 'summary', 'Why');
  for (const remark of remarks) add(details, 'p', remark);
}

function showFindings() {
  const worst = findings[0]?.severity ?? 'note',
    kinds = findings
      .slice(0, 3)
      .map(finding => finding.kind)
      .join(', ');
  addCard(
    worst === 'note' ? 'safe' : worst,
    data.lint,
    'Cabling',
    findings.length
      ? `Found: ${kinds}${findings.length > 3 ? ' and more' : ''}.`
      : 'Nothing departs from the pattern of the fabric.',
  );
  byId('cabling').hidden = !findings.length;
  byId('marking').hidden = worst === 'note';
  findings.forEach(({kind, severity, count, cases}, rank) => {
    const details = Object.assign(add(byId('findings'), 'details', '', severity), {open: rank === 0});
    const summary = add(details, 'summary'),
      list = add(details, 'ul');
    add(summary, 'b', severity);
    add(summary, 'span', count > 1 ? `${kind}, ${counted(count, 'case')}` : kind);
    const oneFix = cases.every(one => one.fix === cases[0].fix);
    if (oneFix) add(list, 'li', `Fix: ${cases[0].fix}`, 'quiet');
    for (const {message, fix, marks} of cases) {
      const item = add(list, 'li', message),
        show = some => () => {
          highlight.marks = some;
          drawOverlay();
        };
      if (!oneFix) add(item, 'p', `Fix: ${fix}`, 'quiet');
      Object.assign(item, {onpointerenter: show(marks), onpointerleave: show([])});
    }
    if (count > cases.length)
      add(list, 'li', `and ${number(count - cases.length)} more, which ibweave lint --all lists`, 'quiet');
  });
}

function showLegend() {
  const legend = byId('legend'),
    key = (text, colour, className) => {
      add(legend, 'i', className === 'badge' ? '!' : '', className).style.background = colour;
      add(legend, 'span', text);
    };
  legend.replaceChildren();
  if (routings.length) {
    add(legend, 'span', 'Routes on a link: 0');
    add(legend, 'i', '', 'scale').style.background =
      `linear-gradient(to right, ${RAMP.map(colour => `rgb(${colour})`)})`;
    add(legend, 'span', number(fullLoad));
  }
  if (currentRouting()?.loop.length) key('credit loop', INK.loop, 'line');
  for (const severity of new Set(markedFindings().map(finding => finding.severity)))
    key(severity, INK[severity], 'badge');
}

// On the same axes, for comparison.
function showHistograms() {
  const BINS = 24,
    top = Math.max(
      1,
      largest(routings, routing => routing.maxRoutes),
    ),
    step = Math.ceil((top + 1) / BINS);
  const histograms = routings.map(({loads}) =>
    loads.reduce((bins, load) => (++bins[Math.floor(load / step)], bins), Array(Math.floor(top / step) + 1).fill(0)),
  );
  const tallest = largest(histograms.flat(), count => count);
  histograms.forEach((bins, i) => {
    const figure = add(byId('histograms'), 'figure');
    add(figure, 'figcaption', `${routings[i].name}: links by load`);
    const bars = add(figure, 'div', '', 'bars'),
      axis = add(figure, 'div', '', 'axis');
    bins.forEach((count, bin) => {
      const bar = Object.assign(add(bars, 'div'), {
        title: `${counted(count, 'link')} with ${number(bin * step)} to ${number((bin + 1) * step - 1)} routes`,
      });
      Object.assign(bar.style, {
        height: count ? `${2 + (98 * count) / tallest}%` : 0,
        background: loadColour(Math.min(1, ((bin + 0.5) * step) / fullLoad)),
      });
    });
    for (const text of ['0', 'routes', number(bins.length * step - 1)]) add(axis, 'span', text);
  });
}

// Returns the headings' cells.
function fillTable(table, headings, rows) {
  const classOf = cell => (typeof cell === 'number' ? 'number' : '');
  table.replaceChildren();
  const top = add(table, 'tr'),
    cells = headings.map((text, column) => add(top, 'th', text, classOf(rows[0]?.[column])));
  for (const row of rows) {
    const line = add(table, 'tr');
    for (const cell of row) add(line, 'td', typeof cell === 'number' ? number(cell) : cell, classOf(cell));
  }
  return cells;
}

const portText = (port, label) => (label && label !== `${port}` ? `${port} (${label})` : `${port}`);
const TABLES = {
  Cables: () => ({
    headings: [
      'Switch',
      'Port',
      'Other switch',
      'Port',
      'Link',
      ...routings.map(routing => `Routes, busier way${routings.length > 1 ? `: ${routing.name}` : ''}`),
    ],
    rows: [...cables]
      .sort((x, y) => loadOf(y, currentRouting()) - loadOf(x, currentRouting()))
      .map(cable => [
        cable.a.name,
        portText(cable.aPort, cable.aLabel),
        cable.b.name,
        portText(cable.bPort, cable.bLabel),
        cable.link,
        ...routings.map(routing => loadOf(cable, routing)),
      ]),
  }),
  Switches: () => ({
    headings: ['Switch', 'GUID', 'LID', 'Place', 'Hosts', 'Cables to switches'],
    rows: ordered.map(s => [
      s.name,
      s.guid,
      `${s.lid}`,
      s.level === null ? s.coordinates.join(', ') : `level ${s.level + 1}`,
      s.hosts,
      s.ports.size,
    ]),
  }),
  Hosts: () => ({
    headings: ['Host', 'Port GUID', 'LID', 'Switch', 'Port', 'Link'],
    rows: hosts.map(host => [
      host.name,
      host.guid,
      `${host.lid}`,
      host.home?.name ?? '',
      host.home ? `${host.port}` : '',
      host.link,
    ]),
  }),
};
const FIRST_ROWS = 20;
let lookUp;

function chooseTable() {
  const {headings, rows} = TABLES[byId('kind').value]();
  lookUp = {headings, rows: rows.map(cells => ({cells}))};
  showRows(FIRST_ROWS);
}

// Numbers start with the largest, and text with the first.
function sortRows(column) {
  const numeric = typeof lookUp.rows[0]?.cells[column] === 'number';
  const sign = (lookUp.sign = lookUp.column === column ? -lookUp.sign : numeric ? -1 : 1);
  lookUp.column = column;
  lookUp.rows.sort(({cells: a}, {cells: b}) => sign * (numeric ? a[column] - b[column] : byName(a[column], b[column])));
  showRows(FIRST_ROWS);
}

function showRows(limit) {
  const words = byId('search').value.toLowerCase().split(/\s+/).filter(Boolean);
  const found = lookUp.rows.filter(row =>
    words.every(word => (row.text ??= row.cells.join(' ').toLowerCase()).includes(word)),
  );
  byId('found').textContent = `${number(Math.min(found.length, limit))} of ${number(found.length)} shown`;
  Object.assign(byId('more'), {hidden: found.length <= limit, onclick: () => showRows(limit + 200)});
  fillTable(
    byId('rows'),
    lookUp.headings,
    found.slice(0, limit).map(row => row.cells),
  ).forEach((heading, column) => {
    heading.onclick = () => sortRows(column);
    if (column === lookUp.column) heading.setAttribute('aria-sort', lookUp.sign > 0 ? 'ascending' : 'descending');
  });
}

function redraw() {
  showLegend();
  drawFabric();
}

function showRouting() {
  resetPods();
  redraw();
  chooseTable();
  return showPath();
}

byId('title').textContent = document.title = data.title;
byId('summary').textContent = data.summary;
for (const routing of routings) {
  showVerdict(routing);
  add(byId('routing'), 'option', routing.name);
}
showFindings();
showHistograms();
fillTable(
  byId('figures'),
  [
    'Routing',
    'Verdict',
    'Lanes',
    'Effective bisection bandwidth',
    'Routes on the busiest link',
    'Mean hops',
    'Idle links',
  ],
  routings.map(r => [r.name, r.verdict, r.lanes, r.ebb, r.maxRoutes, r.meanHops, r.idleLinks]),
);
for (const element of document.querySelectorAll('.routed')) element.hidden = !routings.length;
byId('folding').hidden = !canFold;
byId('fold').checked = canFold && switches.length > 200;
for (const [id, value] of new URLSearchParams(location.hash.slice(1))) {
  if (['from', 'to', 'search'].includes(id) || (id === 'kind' && Object.hasOwn(TABLES, value))) byId(id).value = value;
}

byId('routing').oninput = showRouting;
byId('marks').oninput = redraw;
byId('fold').oninput = () => {
  resetPods();
  drawFabric();
};
for (const input of [byId('from'), byId('to')])
  input.onfocus = input.oninput = () => {
    suggestHosts(input);
    return showPath();
  };
byId('kind').oninput = chooseTable;
byId('search').oninput = () => showRows(FIRST_ROWS);
Object.assign(byId('overlay'), {
  onpointermove: event => pointAt(spotAt(event)),
  onpointerleave: () => pointAt(null),
  onclick: event => togglePod(spotAt(event)),
});
new ResizeObserver(() => scene.width === byId('stage').clientWidth || requestAnimationFrame(drawFabric)).observe(
  byId('stage'),
);
showRouting();
