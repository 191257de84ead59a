// The theme, and what the colours of the links mean.
/* global add, byId, currentRouting, d3, data, largest, loadOf, markedFindings, number, routings, signOf */
/* exported ERROR_TRENDS, INK, colouring, errorHeat, errorsOf, fullLoad, loadColour, loadsShown, offerColourings,
   prefersDark, readTheme, showLegend */

const INK = {};
const prefersDark = matchMedia('(prefers-color-scheme: dark)');

// The canvases take their colours from the style sheet.
function readTheme() {
  document.documentElement.dataset.theme = byId('theme').value || (prefersDark.matches ? 'dark' : 'light');
  const style = getComputedStyle(document.documentElement);
  const names = 'paper text quiet rule frame box folded onBox plain loop path chosen error warning ramp';
  for (const name of names.split(' ')) INK[name] = style.getPropertyValue(`--${name}`).trim();
  INK.ramp = INK.ramp.split(/,\s*/);
}

const loadColour = share => d3.piecewise(d3.interpolateRgb, INK.ramp)(share);

// One scale for all routings. It reaches at least twice the mean, so that an even load does not look hot.
function scaleFor(some) {
  const meanLoad = ({loads}) => loads.reduce((sum, load) => sum + load, 0) / Math.max(1, loads.filter(Boolean).length);
  return Math.max(
    1,
    largest(some, routing => Math.max(routing.maxRoutes, Math.round(2 * meanLoad(routing)))),
  );
}
const fullLoad = scaleFor(routings);
const fullModelLoad = scaleFor([...routings, data.model]);

// By lint's ErrorTrend.
const ERROR_TRENDS = [
  {name: 'few or stopped', heat: 4 / 6},
  {name: 'many', heat: 5 / 6},
  {name: 'growing', heat: 1},
];
const errorHeat = errors => (errors ? ERROR_TRENDS[errors.trend].heat : 0);
const errorsOf = item => (item.type === 'cable' ? item.a.errors.get(item.aPort) : item.home?.errors.get(item.port));

const byLoad = (routing, full, caption) => ({routing, full, caption, heatOf: cable => loadOf(cable, routing) / full});
const COLOURINGS = {
  errors: {
    name: 'Errors',
    isOffered: data.errors !== null,
    make: () => ({showsErrors: true, heatOf: cable => errorHeat(errorsOf(cable))}),
  },
  routes: {
    name: 'Routes',
    isOffered: routings.length > 0,
    make: () => byLoad(currentRouting(), fullLoad, 'Routes on a link'),
  },
  none: {name: 'Nothing', isOffered: true, make: () => ({isPlain: true, heatOf: () => 0})},
  adaptive: {
    name: 'Adaptive model',
    isOffered: true,
    make: () => byLoad(data.model, fullModelLoad, 'Routes on a link, if spread evenly'),
  },
};
const colouring = () => COLOURINGS[byId('colour').value].make();
// The model while it colours the links, and else the routing, if there is one.
const loadsShown = () => colouring().routing ?? currentRouting();

// The first is the default.
function offerColourings() {
  const order = routings.length ? ['routes', 'errors', 'adaptive', 'none'] : ['errors', 'none', 'adaptive'];
  for (const key of order.filter(one => COLOURINGS[one].isOffered))
    add(byId('colour'), 'option', COLOURINGS[key].name).value = key;
}

function addKey(text, background, className, sign = '') {
  const key = add(byId('legend'), 'span');
  add(key, 'i', sign, className).style.background = background;
  key.append(text);
  return key;
}

function showLegend() {
  const {routing, full, caption, showsErrors} = colouring();
  byId('legend').replaceChildren();
  if (routing) addKey(number(full), `linear-gradient(to right, ${INK.ramp})`, 'scale').prepend(`${caption}: 0`);
  if (showsErrors) {
    addKey('none', loadColour(0), 'line').prepend('Errors:');
    for (const {name, heat} of ERROR_TRENDS) addKey(name, loadColour(heat), 'line');
  }
  if (currentRouting()?.loop.length) addKey('credit loop', INK.loop, 'line');
  const keys = markedFindings().map(one => [one.ofPlan ? `${one.severity}, against the plan` : one.severity, one]);
  for (const [text, finding] of new Map(keys)) addKey(text, INK[finding.severity], 'badge', signOf(finding));
  const caveat = routing?.caveat ? `${routing.name ?? 'Adaptive model'}: ${routing.caveat}.` : '';
  Object.assign(byId('caveat'), {textContent: caveat, hidden: !caveat});
}
