// Verdicts, findings, the figures of the routings, and their histograms.
function addCard(tone, verdict, subject, text) {
  const card = add(byId('verdicts'), 'div', '', `verdict ${tone}`);
  add(card, 'b', verdict).after(' ');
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
  if (routing.loop.length) {
    const showLoop = async () => {
      byId('routing').selectedIndex = routings.indexOf(routing);
      await showRouting();
      choose(CREDIT_LOOP);
      writeAddress();
    };
    addButton(card.lastChild, 'Show the loop', showLoop).before(' ');
    card.classList.add('leads');
    card.onclick = event => event.target.closest('button, details') || showLoop();
  }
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
    kinds = [...new Set(findings.map(finding => finding.kind))];
  const card = addCard(
    worst === 'note' ? 'safe' : worst,
    data.lint,
    'Cabling',
    findings.length
      ? `Found: ${kinds.slice(0, 3).join(', ')}${kinds.length > 3 ? ' and more' : ''}.`
      : 'Nothing departs from the pattern of the fabric.',
  );
  if (data.plan) add(card, 'p', `Plan: ${data.plan}.`, 'quiet');
  byId('cabling').hidden = !findings.length;
  byId('marking').hidden = worst === 'note';
  findings.forEach(({kind, severity, cases: all}, rank) => {
    const count = all.length,
      cases = all.filter(one => one.message);
    const details = Object.assign(add(byId('findings'), 'details', '', severity), {open: rank === 0});
    const summary = add(details, 'summary'),
      list = add(details, 'ul');
    add(summary, 'b', severity);
    add(summary, 'span', count > 1 ? `${kind}, ${counted(count, 'case')}` : kind);
    const oneFix = cases.every(one => one.fix === cases[0].fix);
    if (oneFix) add(list, 'li', `Fix: ${cases[0].fix}`, 'quiet');
    for (const one of cases) {
      const item = add(list, 'li');
      addChoice(item, one, one.message);
      if (!oneFix) add(item, 'p', `Fix: ${one.fix}`, 'quiet');
    }
    if (count > cases.length)
      add(list, 'li', `and ${number(count - cases.length)} more, which ibweave lint --all lists`, 'quiet');
  });
}

// On the same axes, for comparison.
function showHistograms() {
  byId('histograms').replaceChildren();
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

function showFigures() {
  const figures = [
    ['Verdict', 'verdict'],
    ['Lanes', 'lanes'],
    ['Effective bisection bandwidth', 'ebb'],
    ['Routes on the busiest link', 'maxRoutes'],
    ['Mean hops', 'meanHops'],
    ['Idle links', 'idleLinks'],
  ];
  const top = add(byId('figures'), 'tr');
  add(top, 'td');
  for (const {name, caveat} of routings) {
    add(top, 'th', caveat ? `${name} *` : name, 'number name');
    if (caveat) add(byId('caveats'), 'p', `* ${name}: ${caveat}. Its figures do not compare with others.`, 'caveat');
  }
  for (const [heading, key] of figures) {
    const row = add(byId('figures'), 'tr');
    add(row, 'th', heading, 'name');
    for (const routing of routings) add(row, 'td', key === 'verdict' ? routing[key] : number(routing[key]), 'number');
  }
}
