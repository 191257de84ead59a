// Fills the page, and wires its controls.
/* global CREDIT_LOOP, FIRST_ROWS, add, byId, canFold, choose, chooseTable, chosen, currentRouting, data, drawFabric,
   offerColourings, openGroups, prefersDark, readAddress, readTheme, routings, scene, showFigures, showFindings,
   showHistograms, showLegend, showPanel, showPath, showRows, showVerdict, suggestHosts, wireFinder, wirePointer,
   writeAddress, zoomBy, zoomToFit */
/* exported showRouting */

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

function dropStaleLoop() {
  if (chosen === CREDIT_LOOP && !currentRouting().loop.length) choose(null);
}

function showRouting() {
  dropStaleLoop();
  showColours();
  return showPath();
}

async function followAddress() {
  const item = readAddress();
  dropStaleLoop();
  showTheme();
  choose(item, {scrolls: false});
  await showPath();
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
    kind: chooseTable,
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
