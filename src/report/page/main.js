// Fills the page, and wires its controls.
/* global CREDIT_LOOP, FIRST_ROWS, add, byId, canFold, choose, chooseTable, chosen, currentRouting, data, drawFabric,
   leavePanel, lookUp, offerColourings, openGroups, prefersDark, readAddress, readTheme, routings, scene, showFigures,
   showFindings, showHistograms, showLegend, showPanel, showPath, showRows, showVerdict, suggestHosts, wireFinder,
   wirePointer, writeAddress, zoomBy, zoomToFit */
/* exported showOtherTable, showRouting */

function showColours() {
  showLegend();
  drawFabric();
  showPanel();
  chooseTable();
}

function showTheme() {
  readTheme();
  showHistograms();
  showColours();
}

function showRouting() {
  if (chosen === CREDIT_LOOP && !currentRouting().loop.length) choose(null);
  showColours();
  return showPath(!chosen);
}

// The choice comes last, so that the drawing ends up there.
async function followAddress() {
  const item = readAddress();
  choose(null);
  showTheme();
  await showPath();
  choose(item, {scrolls: false});
}

function showOtherTable() {
  lookUp.sort = '';
  chooseTable();
}

function refold() {
  openGroups.clear();
  drawFabric();
  showPanel();
  zoomToFit();
}

function wireControls() {
  const onInput = {
    routing: showRouting,
    colour: showColours,
    marks: showColours,
    theme: showTheme,
    fold: refold,
    kind: showOtherTable,
    search: () => showRows(FIRST_ROWS),
  };
  for (const [id, oninput] of Object.entries(onInput)) byId(id).oninput = oninput;
  for (const input of [byId('from'), byId('to')]) {
    input.onfocus = () => suggestHosts(input);
    input.oninput = () => {
      suggestHosts(input);
      return showPath();
    };
  }
  byId('zoom-in').onclick = () => zoomBy(2);
  byId('zoom-out').onclick = () => zoomBy(0.5);
  byId('zoom-fit').onclick = zoomToFit;
  byId('panel').onkeydown = leavePanel;
  prefersDark.onchange = showTheme;
  window.onhashchange = followAddress;
  for (const type of ['input', 'click', 'keydown']) document.addEventListener(type, writeAddress);
}

byId('title').textContent = document.title = data.title;
byId('summary').textContent = `${data.counts}; ${data.shape}`;
for (const routing of routings) {
  showVerdict(routing);
  add(byId('routing'), 'option', routing.name).value = routing.name;
}
for (const element of document.querySelectorAll('.routed')) element.hidden = !routings.length;
byId('folding').hidden = !canFold;
offerColourings();
showFindings();
showFigures();
wireControls();
wireFinder();
wirePointer();
followAddress();
new ResizeObserver(([{target}]) => {
  if (scene.width !== target.clientWidth || scene.height !== target.clientHeight) drawFabric();
}).observe(byId('stage'));
