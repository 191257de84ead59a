// The page's state in its address, both ways.
/* global TABLES, byId, canFold, chosen, itemWithKey, keyOf, lookUp, switches */
/* exported readAddress, writeAddress */

const FIELDS = ['routing', 'colour', 'from', 'to', 'kind', 'search', 'theme'];
const CHECKED_AT_FIRST = {fold: canFold && switches.length > 200, marks: true};
const firstValueOf = control => control.options?.[0]?.value ?? '';

// Sets the controls, and returns what is to be chosen.
function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const unknown = [];
  for (const control of FIELDS.map(byId)) {
    control.value = given.get(control.id) ?? firstValueOf(control);
    if (!given.has(control.id) || !(control.selectedIndex < 0)) continue;
    unknown.push(control.id);
    control.value = firstValueOf(control);
  }
  for (const [id, checked] of Object.entries(CHECKED_AT_FIRST))
    byId(id).checked = given.has(id) ? given.get(id) !== '0' : checked;
  lookUp.sort = given.get('sort') ?? '';
  const isSortedBy = ({id}) => id === lookUp.sort.replace(/^-/, '');
  if (lookUp.sort && !TABLES[byId('kind').value].columns().some(isSortedBy)) unknown.push('sort');
  const item = given.has('show') ? itemWithKey(given.get('show')) : null;
  if (item === undefined) unknown.push('show');
  const lacking = unknown.map(id => `${id}=${given.get(id)}`).join(' and ');
  Object.assign(byId('notice'), {
    hidden: !lacking,
    textContent: `The address asks for ${lacking}, which this page does not have.`,
  });
  return item ?? null;
}

// With only what differs from a fresh page, and without a step in the browser's history.
function writeAddress() {
  const state = new URLSearchParams();
  for (const control of FIELDS.map(byId)) {
    if (control.value !== firstValueOf(control)) state.set(control.id, control.value);
  }
  for (const [id, checked] of Object.entries(CHECKED_AT_FIRST)) {
    if (byId(id).checked !== checked) state.set(id, checked ? '0' : '1');
  }
  if (lookUp.sort) state.set('sort', lookUp.sort);
  if (chosen) state.set('show', keyOf(chosen));
  // In a notebook the page is in a frame, and has no address.
  if (location.protocol === 'about:') return;
  if (`${state}` !== location.hash.slice(1)) history.replaceState(null, '', `#${state}`);
}
