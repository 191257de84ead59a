// The panel beside the drawing, which describes what is chosen.
/* global CREDIT_LOOP, ERROR_TRENDS, add, addButton, addChoice, byId, cables, casesAt, choiceOf, choose, chosen,
   colouring, counted, currentRouting, data, endText, errorHeat, errorsOf, findings, foldGroup, freePorts, hosts,
   isFreePort, lidText, loadColour, loadOf, loadOut, loadsShown, number, openGroups, ownerOf, placeText, portNumbers,
   portText, routings, showPath, switches, titleOf */
/* exported runsOf, showPanel */

const panel = byId('panel');

function addHeading(kind, title) {
  const top = add(panel, 'div', '', 'top');
  add(top, 'small', kind, 'quiet');
  addButton(top, '\u00d7', () => choose(null), 'close').setAttribute('aria-label', 'Close');
  add(panel, 'h3', title).tabIndex = -1;
}

// Facts are [term, text]; those without a text are left out.
function addFacts(facts) {
  const list = add(panel, 'dl');
  for (const [term, text] of facts.filter(fact => fact[1])) {
    add(list, 'dt', term);
    add(list, 'dd', text);
  }
}

function addList(heading, items, addItem) {
  if (!items.length) return;
  add(panel, 'h4', heading);
  const list = add(panel, 'ul');
  for (const item of items) addItem(add(list, 'li'), item);
}

function addCase(item, one) {
  item.className = `case ${one.finding.severity}`;
  add(item, 'b', one.finding.kind);
  addChoice(item, one, one.message);
}

const addCases = cases => addList('Findings', cases.filter(one => one.message).slice(0, 8), addCase);
const errorText = errors => errors && `${errors.text} (${ERROR_TRENDS[errors.trend].name})`;
const casesAtPort = (at, port) =>
  casesAt([at]).filter(one => one.marks.flat().some(end => end.at === at && end.port === port));

function addPathButtons(node) {
  if (!routings.length) return;
  const bar = add(panel, 'p', '', 'actions');
  for (const id of ['from', 'to']) {
    const take = () => {
      byId(id).value = node.type === 'switch' ? node.label : choiceOf(node);
      showPath();
    };
    addButton(bar, `Path ${id} here`, take, '');
  }
  return bar;
}

function addPortRow(table, s, port) {
  const [link, adapter, errors] = [s.ports.get(port), s.adapters.get(port), s.errors.get(port)];
  const row = add(table, 'tr');
  if (link) addChoice(add(row, 'td'), link.cable, portText(s, port));
  else add(row, 'td', portText(s, port));
  const cell = add(row, 'td', link || adapter ? '' : 'down', 'name');
  if (link || adapter) addChoice(cell, link?.far ?? adapter);
  if (link || adapter)
    add(cell, 'small', ` port\u00a0${link ? portText(link.far, link.farPort) : adapter.ownPort}`, 'quiet');
  if (errors) add(cell, 'p', errors.text, 'errors').style.borderColor = loadColour(errorHeat(errors));
  if (loadsShown()) add(row, 'td', link ? number(loadOut(link, loadsShown())) : '', 'number');
}

// "5, 6, 33-40"
function runsOf(ports) {
  const runs = [];
  for (const port of ports) {
    if (runs.at(-1)?.[1] === port - 1) runs.at(-1)[1] = port;
    else runs.push([port, port]);
  }
  return runs.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(', ');
}

function describeSwitch(s) {
  addHeading('Switch', s.label);
  addFacts([
    ['Description', s.name !== s.label && s.name],
    ['GUID', s.guid],
    ['LID', lidText(s)],
    ['Place', placeText(s)],
    ['Cables', `${counted(s.hosts, 'host')}, ${number(s.ports.size)} to switches`],
    ['Free ports', runsOf(freePorts(s))],
  ]);
  const bar = addPathButtons(s) ?? add(panel, 'p', '', 'actions');
  if (byId('fold').checked && openGroups.has(s.group) && s.group.title && !s.group.isCutOff)
    addButton(bar, 'Fold its group', () => foldGroup(s.group), '');
  addCases(casesAt([s]));
  const table = add(panel, 'table');
  const top = add(table, 'tr');
  for (const text of ['Port', 'Leads to']) add(top, 'th', text);
  if (loadsShown()) add(top, 'th', 'Routes out', 'number');
  for (const port of portNumbers(s).filter(one => !isFreePort(s, one) || s.errors.has(one))) addPortRow(table, s, port);
}

function describeAdapter(adapter) {
  const {home, port} = adapter;
  addHeading(adapter.type === 'host' ? 'Host' : 'Router or aggregation node', adapter.label);
  addFacts([
    ['Port GUID', adapter.guid],
    ['Node GUID', adapter.nodeGuid],
    ['LID', lidText(adapter)],
    ['Link', adapter.link],
    ['Errors', errorText(errorsOf(adapter))],
  ]);
  addPathButtons(adapter);
  if (!home) return addList('It is cabled to no switch, but to', [ownerOf(port)].filter(Boolean), addChoice);
  addList(`Its port ${adapter.ownPort} leads to`, [home], item => addChoice(item, home, endText(home, port)));
  addCases(casesAtPort(home, port));
}

function describeCable(cable) {
  const bothWays = ({loads}) => `${number(loads[2 * cable.index])} there, ${number(loads[2 * cable.index + 1])} back`;
  addHeading('Cable', titleOf(cable));
  addFacts([
    ['Link', cable.link],
    ['Errors', errorText(errorsOf(cable))],
  ]);
  addList('Routes', [...routings, data.model], (item, one) =>
    item.append(`${one.name ?? 'Adaptive model'}: ${bothWays(one)}`),
  );
  addList('Ends', [cable.a, cable.b], addChoice);
  addCases(casesAtPort(cable.a, cable.aPort));
}

function describeCase({finding, message, fix, marks}) {
  addHeading(finding.severity, finding.kind[0].toUpperCase() + finding.kind.slice(1));
  add(panel, 'p', message);
  add(panel, 'p', `Fix: ${fix}`, 'quiet');
  if (!marks.length) add(panel, 'p', 'It has no place in the drawing.', 'quiet');
  const ports = new Map(marks.flat().map(({at, port}) => [port ? endText(at, port) : at.label, at]));
  addList('Ports', [...ports].slice(0, 300), (item, [text, at]) => addChoice(item, at, text));
}

function describeLoop() {
  const {name, loop} = currentRouting();
  addHeading(name, `Credit loop of ${counted(loop.length, 'link')}`);
  add(
    panel,
    'p',
    'Packets on each of these links can wait for the next, and those on the last for the first.',
    'quiet',
  );
  addList('Links', loop, (item, [index, port, lane]) => {
    addChoice(item, switches[index].ports.get(port).cable, endText(switches[index], port));
    add(item, 'small', ` VL ${lane}`, 'quiet');
  });
}

function describeNothing() {
  const MOST = 5;
  add(panel, 'h3', 'Where to look').tabIndex = -1;
  add(
    panel,
    'p',
    switches.length
      ? 'Choose a switch for its ports. Scroll or pinch to zoom, and drag to pan.'
      : 'There is no switch to draw.',
    'quiet',
  );
  if (currentRouting()?.loop.length)
    addList('Routing', [CREDIT_LOOP], (item, loop) => addChoice(item, loop, 'The credit loop'));
  addCases(
    findings
      .filter(finding => finding.severity !== 'note')
      .slice(0, MOST)
      .map(finding => finding.cases[0]),
  );
  const {routing, showsErrors} = colouring();
  const valueOf = showsErrors ? item => errorHeat(errorsOf(item)) : item => loadOf(item, routing);
  const worst = [...cables, ...(showsErrors ? hosts : [])].filter(valueOf).sort((a, b) => valueOf(b) - valueOf(a));
  addList(showsErrors ? 'Cables with errors' : 'Busiest cables', worst.slice(0, MOST), (item, one) => {
    addChoice(item, one);
    add(item, 'small', showsErrors ? errorText(errorsOf(one)) : counted(valueOf(one), 'route'), 'quiet line');
  });
}

function showPanel() {
  const describers = {switch: describeSwitch, cable: describeCable, finding: describeCase, loop: describeLoop};
  const hadFocus = panel.contains(document.activeElement);
  panel.replaceChildren();
  (chosen ? (describers[chosen.type] ?? describeAdapter) : describeNothing)(chosen);
  panel.scrollTop = 0;
  if (hadFocus) panel.querySelector('h3').focus({preventScroll: true});
}
