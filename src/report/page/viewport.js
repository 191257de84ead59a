// Zoom and pan. A tree only stretches sideways, so that all its levels stay in view.
/* global GUTTER, byId, d3, drawOverlay, drawUnderlay, frameGroups, isOpen, isTree, largest, nameInBox, placeCursor,
   scene, sizeBoxes, textWidth */
/* exported bringIntoView, keepView, showStage, zoomBy, zoomTo, zoomToFit */

const stage = d3.select('#stage');
const currentView = () => d3.zoomTransform(stage.node());
const underlay = {view: null, milliseconds: 0, timer: 0};

function renewUnderlay() {
  const start = performance.now();
  drawUnderlay();
  byId('drawing').style.transform = '';
  underlay.view = currentView();
  underlay.milliseconds = performance.now() - start;
}

// Thousands of cables take too long for every frame, so their picture is stretched until the movement rests.
function moveUnderlay() {
  const LONGEST_FRAME = 4;
  const REST = 90;
  clearTimeout(underlay.timer);
  if (!underlay.view || underlay.milliseconds < LONGEST_FRAME) return renewUnderlay();
  const [now, then] = [currentView(), underlay.view];
  const scale = now.k / then.k;
  const [scaleY, shiftY] = isTree ? [1, 0] : [scale, now.y - scale * then.y];
  byId('drawing').style.transform = `matrix(${scale}, 0, 0, ${scaleY}, ${now.x - scale * then.x}, ${shiftY})`;
  underlay.timer = setTimeout(renewUnderlay, REST);
}

function applyView() {
  const view = currentView();
  for (const spot of scene.spots) {
    spot.x = view.applyX(spot.base.x);
    spot.y = isTree ? spot.base.y : view.applyY(spot.base.y);
    spot.room = view.k * spot.base.room;
    const beyond = (place, end) => Math.max(-place, place - end);
    spot.isInView = beyond(spot.x, scene.width) < spot.room / 2 && beyond(spot.y, scene.height) < 12;
  }
  sizeBoxes();
  frameGroups();
  moveUnderlay();
  drawOverlay();
  placeCursor();
  byId('tip').hidden = true;
  // One finger scrolls the page until there is something to pan.
  stage.style('touch-action', view.k === 1 ? 'pan-y' : 'none');
}

const zoom = d3
  .zoom()
  .touchable(true)
  .clickDistance(4)
  .filter(() => (d3.event.touches ? d3.event.touches.length > 1 || currentView().k > 1 : !d3.event.button))
  .on('zoom', applyView);
stage.call(zoom).on('dblclick.zoom', null);

const constrained = view => zoom.constrain()(view, zoom.translateExtent(), zoom.translateExtent());

// Draws a new layout at the old zoom.
function keepView(before) {
  const whole = [
    [0, 0],
    [scene.width, scene.height],
  ];
  const closest = Math.max(
    4,
    largest(scene.spots, spot => 220 / spot.base.room),
  );
  zoom.extent(whole).translateExtent(whole).scaleExtent([1, closest]);
  const {k, x, y} = currentView();
  const stretch = size => (before?.[size] ? scene[size] / before[size] : 1);
  underlay.view = null;
  const isResized = stretch('width') !== 1 || stretch('height') !== 1;
  if (!isResized && k <= closest) return applyView();
  const view = d3.zoomIdentity.translate(x * stretch('width'), y * stretch('height')).scale(Math.min(k, closest));
  stage.call(zoom.transform, constrained(view));
}

const gliding = () =>
  matchMedia('(prefers-reduced-motion: reduce)').matches ? stage : stage.transition().duration(350);
const zoomBy = factor => gliding().call(zoom.scaleBy, factor);
const zoomToFit = () => gliding().call(zoom.transform, d3.zoomIdentity);

function rangeOf(spots, axis) {
  const places = spots.map(spot => spot.base[axis]).sort((a, b) => a - b);
  return {middle: (places[0] + places.at(-1)) / 2, length: places.at(-1) - places[0]};
}

// Centres these switches, at this zoom or as near to it as keeps them all in view.
function centreOn(some, wanted) {
  const spots = some.map(s => s.spot);
  const [across, down] = [rangeOf(spots, 'x'), rangeOf(spots, 'y')];
  const fitting = Math.min((0.8 * scene.width) / across.length, isTree ? Infinity : (0.7 * scene.height) / down.length);
  const k = Math.max(1, Math.min(wanted, fitting, zoom.scaleExtent()[1]));
  const view = d3.zoomIdentity.translate((scene.width + GUTTER) / 2, scene.height / 2).scale(k);
  gliding().call(zoom.transform, constrained(view.translate(-across.middle, -down.middle)));
}

// Goes close enough that their boxes have names.
function zoomTo(some) {
  if (!some.length) return;
  const roomFor = spot => (isTree && isOpen(spot.group) ? 17 : Math.min(200, textWidth(nameInBox(spot)) + 16));
  centreOn(
    some,
    largest(some, s => roomFor(s.spot) / s.spot.base.room),
  );
}

// Moves only if one of them is out of sight.
function bringIntoView(some) {
  const isSeen = ({spot}) => spot.x >= GUTTER && spot.x <= scene.width && spot.y >= 0 && spot.y <= scene.height;
  if (!some.every(isSeen)) centreOn(some, currentView().k);
}

const showStage = () => stage.node().scrollIntoView({block: 'nearest'});
